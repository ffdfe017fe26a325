<PAMDataset>
<SRS>PROJCS["unknown",GEOGCS["GCS_unknown",DATUM["D_unknown",SPHEROID["unknown",1737400.0,0.0]],PRIMEM["Reference_meridian",0.0],UNIT["Degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],PARAMETER["False_Easting",250000.0],PARAMETER["False_Northing",2500000.0],PARAMETER["Central_Meridian",16.0],PARAMETER["Scale_Factor",0.999],PARAMETER["Latitude_Of_Origin",0.0],UNIT["Meter",1.0]]</SRS>
<PAMRasterBand band="1"></PAMRasterBand>
</PAMDataset>
