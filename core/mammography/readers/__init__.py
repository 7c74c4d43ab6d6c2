"""The file formats of DDSM, CBIS-DDSM and mini-MIAS."""
