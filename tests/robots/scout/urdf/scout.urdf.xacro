<?xml version="1.0"?>
<robot name="scout" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:arg name="payload_kg" default="0"/>
  <xacro:include filename="$(find scout_description)/urdf/parts.xacro"/>
  <material name="tyre"><color rgba="0.2 0.2 0.2 1"/></material>

  <link name="world"/>
  <link name="base_link">
    <xacro:mass kg="${8 + $(arg payload_kg)}" size="0.4"/>
    <visual><geometry><mesh filename="package://scout_description/meshes/deck.dae"/></geometry></visual>
    <visual><geometry><mesh filename="package://scout_description/meshes/lost.stl"/></geometry></visual>
    <collision><geometry><box size="0.5 0.3 0.1"/></geometry></collision>
  </link>
  <joint name="stand" type="fixed"><parent link="world"/><child link="base_link"/><origin xyz="0 0 1"/></joint>

  <link name="mast"><xacro:mass kg="1"/></link>
  <joint name="mast_joint" type="fixed"><parent link="base_link"/><child link="mast"/><origin xyz="0.1 0 0.4"/></joint>
  <link name="head">
    <xacro:mass kg="0.2"/>
    <visual><geometry><sphere radius="0.03"/></geometry></visual>
  </link>
  <joint name="pan" type="revolute">
    <parent link="mast"/>
    <child link="head"/>
    <origin xyz="0 0 0.1"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1" upper="1" effort="2" velocity="2"/>
  </joint>

  <!-- Nothing joins the rockers, so the body would swing on them. -->
  <xacro:macro name="side" params="name side">
    <link name="${name}_rocker"><xacro:mass kg="0.4"/></link>
    <xacro:hinge name="${name}_rocker" parent="base_link" axis="0 1 0"><origin xyz="0 ${0.28 * side} 0"/></xacro:hinge>
    <link name="${name}_bogie"><xacro:mass kg="0.3"/></link>
    <xacro:hinge name="${name}_bogie" parent="${name}_rocker" axis="0 1 0"><origin xyz="-0.17 0 -0.1"/></xacro:hinge>
    <xacro:corner name="${name}_front" parent="${name}_rocker" side="${side}" x="0.34" z="-0.2"/>
    <xacro:wheel name="${name}_middle_wheel" parent="${name}_bogie" side="${side}" x="0.17" z="-0.1"/>
    <xacro:corner name="${name}_rear" parent="${name}_bogie" side="${side}" x="-0.17" z="-0.1"/>
  </xacro:macro>
  <xacro:side name="left" side="1"/>
  <xacro:side name="right" side="-1"/>

  <gazebo reference="mast">
    <sensor name="imu" type="imu"><update_rate>30</update_rate></sensor>
    <sensor name="scanner" type="ray">
      <update_rate>5</update_rate>
      <ray>
        <scan><horizontal><samples>181</samples><min_angle>${-pi / 2}</min_angle><max_angle>${pi / 2}</max_angle></horizontal></scan>
        <range><min>0.1</min><max>30</max></range>
      </ray>
    </sensor>
  </gazebo>
  <gazebo reference="head">
    <sensor name="eye" type="depth">
      <update_rate>0.5</update_rate>
      <camera>
        <horizontal_fov>${pi / 2}</horizontal_fov>
        <image><width>32</width><height>24</height></image>
      </camera>
    </sensor>
  </gazebo>
</robot>
