"""Output folders: writing a run, and annotating a finished one."""
