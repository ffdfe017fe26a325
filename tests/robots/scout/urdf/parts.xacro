<?xml version="1.0"?>
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:property name="radius" value="0.1"/>

  <xacro:macro name="mass" params="kg size:=0.1">
    <inertial>
      <mass value="${kg}"/>
      <inertia ixx="${kg * size**2 / 6}" iyy="${kg * size**2 / 6}" izz="${kg * size**2 / 6}" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </xacro:macro>

  <xacro:macro name="hinge" params="name parent axis *origin">
    <joint name="${name}_joint" type="continuous">
      <parent link="${parent}"/>
      <child link="${name}"/>
      <xacro:insert_block name="origin"/>
      <axis xyz="${axis}"/>
    </joint>
  </xacro:macro>

  <!-- The right wheels' axles point the other way. Each collides as its mesh, which is in millimetres. -->
  <xacro:macro name="wheel" params="name parent side x z">
    <link name="${name}">
      <xacro:mass kg="0.5" size="0.2"/>
      <visual>
        <geometry><mesh filename="package://scout_description/meshes/wheel.stl" scale="0.001 0.001 0.001"/></geometry>
        <material name="tyre"/>
      </visual>
      <collision>
        <geometry><mesh filename="package://scout_description/meshes/wheel.stl" scale="0.001 0.001 0.001"/></geometry>
      </collision>
    </link>
    <joint name="${name}_joint" type="continuous">
      <parent link="${parent}"/>
      <child link="${name}"/>
      <origin xyz="${x} 0 ${z}" rpy="${-side * pi / 2} 0 0"/>
      <axis xyz="0 0 1"/>
      <limit effort="4" velocity="10"/>
    </joint>
    <transmission name="${name}_motor">
      <type>transmission_interface/SimpleTransmission</type>
      <joint name="${name}_joint"><hardwareInterface>hardware_interface/VelocityJointInterface</hardwareInterface></joint>
      <actuator name="${name}_actuator"/>
    </transmission>
  </xacro:macro>

  <!-- A steering link has no mass, and its joint no limits. -->
  <xacro:macro name="corner" params="name parent side x z">
    <link name="${name}_corner"/>
    <xacro:hinge name="${name}_corner" parent="${parent}" axis="0 0 1"><origin xyz="${x} 0 ${z + 0.12}"/></xacro:hinge>
    <xacro:wheel name="${name}_wheel" parent="${name}_corner" side="${side}" x="0" z="-0.12"/>
  </xacro:macro>
</robot>
