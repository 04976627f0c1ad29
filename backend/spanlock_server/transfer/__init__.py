"""A whole project as one file, to restore on another installation."""
