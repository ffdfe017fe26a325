//! The standard messages that are sent and read, with the fields that ROS 2 Jazzy gives them.

use glam::{DQuat, DVec3};

use crate::schema::messages;

messages! {
    builtin_interfaces / Time { sec: i32, nanosec: u32 }
    std_msgs / Header { stamp: Time, frame_id: String }
    rosgraph_msgs / Clock { clock: Time }

    geometry_msgs / Vector3 { x: f64, y: f64, z: f64 }
    geometry_msgs / Vector3Stamped { header: Header, vector: Vector3 }
    geometry_msgs / Point { x: f64, y: f64, z: f64 }
    geometry_msgs / Quaternion { x: f64, y: f64, z: f64, w: f64 }
    geometry_msgs / QuaternionStamped { header: Header, quaternion: Quaternion }
    geometry_msgs / Pose { position: Point, orientation: Quaternion }
    geometry_msgs / PoseWithCovariance { pose: Pose, covariance: [[f64; 6]; 6] }
    geometry_msgs / Transform { translation: Vector3, rotation: Quaternion }
    geometry_msgs / TransformStamped { header: Header, child_frame_id: String, transform: Transform }
    geometry_msgs / Twist { linear: Vector3, angular: Vector3 }
    geometry_msgs / TwistStamped { header: Header, twist: Twist }
    geometry_msgs / TwistWithCovariance { twist: Twist, covariance: [[f64; 6]; 6] }
    tf2_msgs / TFMessage { transforms: Vec<TransformStamped> }
    nav_msgs / Odometry { header: Header, child_frame_id: String, pose: PoseWithCovariance, twist: TwistWithCovariance }

    sensor_msgs / JointState { header: Header, name: Vec<String>, position: Vec<f64>, velocity: Vec<f64>, effort: Vec<f64> }
    sensor_msgs / Imu {
        header: Header,
        orientation: Quaternion, orientation_covariance: [f64; 9],
        angular_velocity: Vector3, angular_velocity_covariance: [f64; 9],
        linear_acceleration: Vector3, linear_acceleration_covariance: [f64; 9],
    }
    sensor_msgs / PointField { name: String, offset: u32, datatype: u8, count: u32 }
    sensor_msgs / PointCloud2 {
        header: Header, height: u32, width: u32, fields: Vec<PointField>, is_bigendian: bool,
        point_step: u32, row_step: u32, data: Vec<u8>, is_dense: bool,
    }
    sensor_msgs / LaserScan {
        header: Header, angle_min: f32, angle_max: f32, angle_increment: f32, time_increment: f32, scan_time: f32,
        range_min: f32, range_max: f32, ranges: Vec<f32>, intensities: Vec<f32>,
    }
    sensor_msgs / Range {
        header: Header, radiation_type: u8, field_of_view: f32, min_range: f32, max_range: f32, range: f32, variance: f32,
    }
    sensor_msgs / Image { header: Header, height: u32, width: u32, encoding: String, is_bigendian: u8, step: u32, data: Vec<u8> }
    sensor_msgs / CompressedImage { header: Header, format: String, data: Vec<u8> }
    sensor_msgs / RegionOfInterest { x_offset: u32, y_offset: u32, height: u32, width: u32, do_rectify: bool }
    sensor_msgs / CameraInfo {
        header: Header, height: u32, width: u32, distortion_model: String, d: Vec<f64>,
        k: [f64; 9], r: [f64; 9], p: [f64; 12], binning_x: u32, binning_y: u32, roi: RegionOfInterest,
    }
    sensor_msgs / BatteryState {
        header: Header, voltage: f32, temperature: f32, current: f32, charge: f32, capacity: f32, design_capacity: f32,
        percentage: f32, power_supply_status: u8, power_supply_health: u8, power_supply_technology: u8, present: bool,
        cell_voltage: Vec<f32>, cell_temperature: Vec<f32>, location: String, serial_number: String,
    }
}

impl Time {
    /// The stamp of a world time, which counts from the run's start.
    pub fn at(world_s: f64) -> Self {
        let nanoseconds = (world_s * 1e9).round() as u64;
        Self { sec: (nanoseconds / 1_000_000_000) as i32, nanosec: (nanoseconds % 1_000_000_000) as u32 }
    }

    pub fn nanoseconds(&self) -> u64 {
        self.sec as u64 * 1_000_000_000 + u64::from(self.nanosec)
    }
}

impl Header {
    pub fn new(world_s: f64, frame: &str) -> Self {
        Self { stamp: Time::at(world_s), frame_id: frame.to_owned() }
    }
}

impl From<DVec3> for Vector3 {
    fn from(DVec3 { x, y, z }: DVec3) -> Self {
        Self { x, y, z }
    }
}

impl From<DQuat> for Quaternion {
    fn from(rotation: DQuat) -> Self {
        let [x, y, z, w] = rotation.to_array();
        Self { x, y, z, w }
    }
}

impl TransformStamped {
    pub fn new(world_s: f64, parent: &str, child: &str, pose: perilune_frames::Pose) -> Self {
        let transform = Transform { translation: pose.translation.into(), rotation: pose.rotation.into() };
        Self { header: Header::new(world_s, parent), child_frame_id: child.to_owned(), transform }
    }
}
