"""Every change to a case: lock it, check permission, ask the library, save, record."""
