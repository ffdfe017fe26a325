<PAMDataset>

<PAMRasterBand band="2"><Description>Elevation</Description></PAMRasterBand>
</PAMDataset>
