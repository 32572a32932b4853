"""Order search, plans and kernels. The engine knows integers and arrays, and no names."""
