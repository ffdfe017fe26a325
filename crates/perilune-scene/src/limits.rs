//! The most that a scene may hold. Past these, loading stops with an error.

/// Prims in a scene, counting every instance's descendants and every glTF node.
pub const PRIMS: usize = 2_000_000;

/// Levels of prims within prims, and of brackets within brackets in a text layer.
pub const NESTING: usize = 512;

/// Copies drawn by all of a scene's `PointInstancer`s.
pub const INSTANCES: usize = 20_000_000;

/// Bytes in one unpacked member of a usdz package.
pub const PACKAGE_MEMBER_BYTES: u64 = 4 << 30;
