"""Write tables, and read back the header of an existing one."""
