"""For the chapter "How much do the choices matter?"."""
