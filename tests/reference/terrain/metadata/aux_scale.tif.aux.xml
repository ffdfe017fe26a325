<PAMDataset>

<PAMRasterBand band="1"><NoDataValue>-3.2E+04</NoDataValue><Offset>-70</Offset><Scale>0.5</Scale></PAMRasterBand>
</PAMDataset>
