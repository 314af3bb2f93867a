# Stands for the gIB plugin, which Google's images have.
