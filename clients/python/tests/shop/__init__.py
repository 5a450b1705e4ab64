"""A small Django application. These files are its old build, and `project.py` makes the new one."""
