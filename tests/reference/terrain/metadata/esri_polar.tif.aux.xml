<PAMDataset>
<SRS>PROJCS["unknown",GEOGCS["GCS_unknown",DATUM["D_unknown",SPHEROID["unknown",1737400.0,0.0]],PRIMEM["Reference_meridian",0.0],UNIT["Degree",0.0174532925199433]],PROJECTION["Stereographic_North_Pole"],PARAMETER["False_Easting",2000.0],PARAMETER["False_Northing",-7000.0],PARAMETER["Central_Meridian",-45.0],PARAMETER["Standard_Parallel_1",75.0],UNIT["Meter",1.0]]</SRS>
<PAMRasterBand band="1"></PAMRasterBand>
</PAMDataset>
