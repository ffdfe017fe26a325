<PAMDataset>

<PAMRasterBand band="1"><Offset>25</Offset><Scale>2</Scale></PAMRasterBand>
</PAMDataset>
