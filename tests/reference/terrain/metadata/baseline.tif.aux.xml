<PAMDataset>
  <SRS dataAxisToSRSAxisMapping="1,2">PROJCS["unknown",GEOGCS["unknown",DATUM["unknown",SPHEROID["unknown",1737400,0]],PRIMEM["Reference meridian",0],UNIT["degree",0.0174532925199433,AUTHORITY["EPSG","9122"]]],PROJECTION["Polar_Stereographic"],PARAMETER["latitude_of_origin",-90],PARAMETER["central_meridian",0],PARAMETER["false_easting",0],PARAMETER["false_northing",0],UNIT["metre",1,AUTHORITY["EPSG","9001"]],AXIS["Easting",NORTH],AXIS["Northing",NORTH]]</SRS>
  <GeoTransform>  3.0000000000000000e+04,  1.0000000000000000e+02,  0.0000000000000000e+00,  5.0000000000000000e+04,  0.0000000000000000e+00, -1.0000000000000000e+02</GeoTransform>
  <PAMRasterBand band="1">
    <Scale>2</Scale>
  </PAMRasterBand>
</PAMDataset>
