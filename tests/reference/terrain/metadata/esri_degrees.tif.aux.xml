<PAMDataset>
<SRS>GEOGCS["GCS_unknown",DATUM["D_unknown",SPHEROID["unknown",1737400.0,0.0]],PRIMEM["Reference_meridian",0.0],UNIT["Degree",0.0174532925199433]]</SRS>
<PAMRasterBand band="1"></PAMRasterBand>
</PAMDataset>
