<?xml version="1.0"?>
<package format="3">
  <name>scout_description</name>
  <description>A rocker-bogie rover, described as awkwardly as real ones are.</description>
</package>
