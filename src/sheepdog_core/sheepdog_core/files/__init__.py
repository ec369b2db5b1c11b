"""Find, read and write users' files, and those that ship with sheepdog."""
