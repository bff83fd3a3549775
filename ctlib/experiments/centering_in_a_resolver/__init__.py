"""For the chapter "Does centering help a resolver?"."""
