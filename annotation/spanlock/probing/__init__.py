"""Is a corrector stable on its owner's own text? It needs neither variants nor references."""
