<PAMDataset>

<PAMRasterBand band="1"><NoDataValue>-9999.9</NoDataValue><Scale>1.5</Scale><UnitType>m</UnitType></PAMRasterBand>
</PAMDataset>
