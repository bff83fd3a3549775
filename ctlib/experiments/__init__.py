"""What only one chapter needs, in a module of that chapter's name. A fork may delete both."""
