"""One engine made of the engines on a Dask cluster's workers."""
