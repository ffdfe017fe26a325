<PAMDataset>

<PAMRasterBand band="2"><ColorInterp>Alpha</ColorInterp></PAMRasterBand>
</PAMDataset>
