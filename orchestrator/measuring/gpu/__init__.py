"""The child that owns a GPU. Apart from `requests`, these modules import CuPy and run only in that child."""
