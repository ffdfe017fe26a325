"""Each command and function of scripts, as a method. Written by tools/python_registry.py: do not edit it."""

from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike

from . import _native
from ._arguments import Epoch, Path


class Registered:
    """The methods of a `Simulation` that come from its registry. An argument that is `None` is left out."""

    _native: _native.Simulation

    def animate_orbit_camera_direction(self, yaw_deg: float, pitch_deg: float, duration_s: float | None = None) -> None:
        """Eases along the present orbit by the short way, and keeps its radius and vertical offset.

        yaw_deg: The longitude to arrive at, in the body's `EclipticJ2000` frame.
        pitch_deg: The latitude.
        duration_s: By default, the `orbit_direction_animation_duration_s` setting.
        """
        self._native.command(
            "AnimateOrbitCameraDirection", {"yaw_deg": yaw_deg, "pitch_deg": pitch_deg, "duration_s": duration_s}
        )

    def drive(self, path: str, speed_mps: float, turn_dps: float | None = None) -> None:
        """Drives a wheeled vehicle until told otherwise. With both at zero it stops and brakes.

        path: The path of the vehicle, or of any prim in it.
        speed_mps: The speed along its heading, which is negative to reverse.
        turn_dps: The turn rate, which is positive to the left.
        """
        self._native.command("Drive", {"path": path, "speed_mps": speed_mps, "turn_dps": turn_dps})

    def ease_clock_rate(self, rate: float, duration_s: float) -> None:
        """Takes the rate smoothly to another, by even ratios, as a film's time-lapse wants.

        rate: From 0 to 100,000.
        duration_s: How long the change takes, paused seconds included: from 0 to an hour.
        """
        self._native.command("EaseClockRate", {"rate": rate, "duration_s": duration_s})

    def fly_through(self, keys: Sequence[Mapping[str, Any]], target: str | None = None) -> None:
        """Flies the camera through keys without stopping at them. It starts and ends at rest, and then stays at
        the last.

        keys: In order of time. If the first is later than 0, the flight begins from the present view.
        target: A prim to keep in sight, wherever it goes, from each key that has no `look_at_m`.
        """
        self._native.command("FlyThrough", {"keys": keys, "target": target})

    def follow(
        self,
        path: str,
        distance_m: float | None = None,
        yaw_deg: float | None = None,
        pitch_deg: float | None = None,
        chase: bool | None = None,
    ) -> None:
        """Follows a prim, with gravity up. The path of a vehicle means the vehicle, wherever it drives.

        path: The prim.
        distance_m: How far the camera is from the prim. By default 10 m.
        yaw_deg: The direction of view, to the right of the prim's -Z. By default 0, which is from behind.
        pitch_deg: The view's elevation: below 0 the camera is above the prim, and looks down on it. By default
            -15.
        chase: Whether the camera turns as the prim does.
        """
        self._native.command(
            "Follow",
            {"path": path, "distance_m": distance_m, "yaw_deg": yaw_deg, "pitch_deg": pitch_deg, "chase": chase},
        )

    def follow_route(
        self, path: str, waypoints: Sequence[Mapping[str, Any]] | ArrayLike, speed_mps: float | None = None
    ) -> None:
        """Sends a prim along a route from where it stands, in place of any that it has. Its bodies are taken from
        physics, and go along as they are.

        path: The path of the prim, or of any prim in one that has followed a route.
        waypoints: The places to pass. A script gives each as `[latitude, longitude]`, or as a map.
        speed_mps: The speed over the map, per celestial second: `perilune:route:speed` unless given.
        """
        self._native.command("FollowRoute", {"path": path, "waypoints": waypoints, "speed_mps": speed_mps})

    def follow_waypoints(
        self, path: str, waypoints: ArrayLike, speed_mps: float, radius_m: float | None = None
    ) -> None:
        """Drives a wheeled vehicle through places in turn, and stops it at the last.

        path: The path of the vehicle, or of any prim in it.
        waypoints: The places to pass, each a latitude and a longitude, in degrees.
        speed_mps: The speed on a straight. It slows to turn.
        radius_m: How near the vehicle must come to each waypoint: 1 m unless given.
        """
        self._native.command(
            "FollowWaypoints", {"path": path, "waypoints": waypoints, "speed_mps": speed_mps, "radius_m": radius_m}
        )

    def jump(self, path: str, speed_mps: float) -> None:
        """Makes an avatar jump, if it is on its feet.

        path: The path of the avatar.
        speed_mps: The upward speed as the avatar leaves the ground.
        """
        self._native.command("Jump", {"path": path, "speed_mps": speed_mps})

    def leave_route(self, path: str) -> None:
        """Takes a prim off its route where it stands. Its bodies go back to physics, at rest and braked.

        path: The path of the prim that follows the route, or of any prim in it.
        """
        self._native.command("LeaveRoute", {"path": path})

    def look(self, yaw_deg: float | None = None, pitch_deg: float | None = None) -> None:
        """Turns the view, or carries the camera round its body or prim. It cancels an orbit animation.

        yaw_deg: To the right; in orbit, added to the camera's longitude.
        pitch_deg: Upward; in orbit, added to its latitude.
        """
        self._native.command("Look", {"yaw_deg": yaw_deg, "pitch_deg": pitch_deg})

    def look_through(self, path: str, duration_s: float | None = None) -> None:
        """Looks through a `Camera` prim, wherever it goes.

        path: The prim.
        duration_s: How long the way there takes. By default it is a cut.
        """
        self._native.command("LookThrough", {"path": path, "duration_s": duration_s})

    def move_camera(
        self, forward_m: float | None = None, right_m: float | None = None, up_m: float | None = None
    ) -> None:
        """Flies the camera. In orbit, forward is the top of the picture.

        forward_m: Level, along the heading.
        right_m: Level, across it.
        up_m: Along the vertical.
        """
        self._native.command("MoveCamera", {"forward_m": forward_m, "right_m": right_m, "up_m": up_m})

    def orbit_body(self, body: str | int, duration_s: float | None = None) -> None:
        """Goes into orbit of a body: to the view saved for it, or else to above where the camera is.

        body: The body.
        duration_s: By default 2 s.
        """
        self._native.command("OrbitBody", {"body": body, "duration_s": duration_s})

    def pause(self) -> None:
        """Stops world time, and with it physics, animation and the sky."""
        self._native.command("Pause", {})

    def place_camera(self, position_m: ArrayLike, look_at_m: ArrayLike, duration_s: float | None = None) -> None:
        """Stands the surface rig at a point of the site frame.

        position_m: Where it stands, or above which if that is underground.
        look_at_m: What it looks at.
        duration_s: How long the way there takes. By default it is a cut.
        """
        self._native.command(
            "PlaceCamera", {"position_m": position_m, "look_at_m": look_at_m, "duration_s": duration_s}
        )

    def record(self, name: str, value: float) -> None:
        """Sets a column of the script's own, which keeps its value until the next `Record` of that name.

        name: The column's name: a letter, and then letters, digits and underscores.
        value: Its value. A script's `true` and `false` are 1 and 0.
        """
        self._native.command("Record", {"name": name, "value": value})

    def redo(self) -> None:
        """Makes the last undone edit again."""
        self._native.command("Redo", {})

    def release_avatar(self) -> None:
        """Gives up the camera: its saved views go, and the scene's starting camera has the view again."""
        self._native.command("ReleaseAvatar", {})

    def remove_entity(self, path: str) -> None:
        """Removes a prim and all that lie in it.

        path: The prim.
        """
        self._native.command("RemoveEntity", {"path": path})

    def resume(self) -> None:
        """Starts world time again."""
        self._native.command("Resume", {})

    def resume_route(self, path: str) -> None:
        """Sends a prim that has left its route, or has been stopped on it, to its next waypoint and on from there.
        It keeps its speeds and the lengths of its halts.

        path: The path of the prim that followed the route, or of any prim in it.
        """
        self._native.command("ResumeRoute", {"path": path})

    def save_edits(self) -> None:
        """Saves the edits to `layer_path`. It names no file, so a script can write no other."""
        self._native.command("SaveEdits", {})

    def save_scan(self, path: str, file: Path) -> None:
        """Writes the returns of a lidar's latest scan, in its prim's axes.

        path: The path of the lidar.
        file: A `.ply` or `.csv` file beneath the working folder.
        """
        self._native.command("SaveScan", {"path": path, "file": file})

    def screenshot(
        self,
        path: Path,
        layer: str | None = None,
        width: int | None = None,
        height: int | None = None,
        camera: str | None = None,
        exposure_ev: float | None = None,
        layers: Sequence[str] | None = None,
        caption: bool | None = None,
    ) -> None:
        """Saves a picture of this moment, or several layers of it.

        path: Beneath the working folder.
        layer: The quantity shown; colour by default.
        width: In pixels; 1280 by default.
        height: In pixels; 9/16 of the width by default.
        camera: A `Camera` prim; the active camera by default.
        exposure_ev: Stops above the automatic exposure.
        layers: Several quantities in place of one, which are saved as `F.LAYER.png`.
        caption: Whether a colour or Sun layer has a caption beside it, as it does by default among several.
        """
        self._native.command(
            "Screenshot",
            {
                "path": path,
                "layer": layer,
                "width": width,
                "height": height,
                "camera": camera,
                "exposure_ev": exposure_ev,
                "layers": layers,
                "caption": caption,
            },
        )

    def set_clock_rate(self, rate: float) -> None:
        """Sets how many celestial seconds pass in a world second.

        rate: From 0 to 100,000.
        """
        self._native.command("SetClockRate", {"rate": rate})

    def set_epoch(self, epoch: Epoch) -> None:
        """Jumps the sky to an epoch. Nothing is integrated across the jump.

        epoch: The epoch as text, such as `2026-12-25T12:00:00Z`.
        """
        self._native.command("SetEpoch", {"epoch": epoch})

    def set_joint_target(
        self, path: str, position: float | None = None, velocity: float | None = None, axis: str | None = None
    ) -> None:
        """Changes the targets of a joint's drive, in degrees or metres whatever the stage's units.

        path: The path of the joint.
        position: The position that the drive's stiffness pulls toward.
        velocity: The velocity that the drive's damping pulls toward, per second.
        axis: The axis to drive, such as `rotZ`, for a joint that has several.
        """
        self._native.command("SetJointTarget", {"path": path, "position": position, "velocity": velocity, "axis": axis})

    def set_load(self, path: str, on: bool | None = None, power_w: float | None = None) -> None:
        """Switches a load, changes what it draws, or both.

        path: The load.
        on: Whether it is on.
        power_w: What it draws while on. This replaces a connection to a model, or a thermostat.
        """
        self._native.command("SetLoad", {"path": path, "on": on, "power_w": power_w})

    def set_model_input(self, path: str, name: str, value: Any) -> None:
        """Gives a model's input or tunable parameter a value, from its next communication point on.

        path: The model.
        name: The variable. This replaces its connection, if it has one.
        value: A number, or true or false.
        """
        self._native.command("SetModelInput", {"path": path, "name": name, "value": value})

    def set_orbit_offset(self, vertical_offset_m: float) -> None:
        """Lifts the point that the orbit camera looks at.

        vertical_offset_m: From the body's centre, along the ecliptic's north.
        """
        self._native.command("SetOrbitOffset", {"vertical_offset_m": vertical_offset_m})

    def set_physics_frame(self, path: str) -> None:
        """Chooses the frame in which bodies touch. Every body stays where it is.

        path: The path of a prim with `perilune:frame:radius`, or the site root, or `site`.
        """
        self._native.command("SetPhysicsFrame", {"path": path})

    def set_setting(self, name: str, value: Any, persist: bool | None = None) -> None:
        """Changes one of the `CameraInputSettings`.

        name: The field's name.
        value: A number or a flag.
        persist: Whether it is also written to the `SettingsFile`. Otherwise it lasts for the run.
        """
        self._native.command("SetSetting", {"name": name, "value": value, "persist": persist})

    def set_velocity(self, path: str, velocity_mps: ArrayLike, angular_velocity_dps: ArrayLike | None = None) -> None:
        """Sets the velocity of a body's centre of mass. All that is jointed to it moves with it, rigidly.

        path: The path of the body, of a prim in it, or of a prim that holds one assembly.
        velocity_mps: The velocity of the centre of mass, in the site frame.
        angular_velocity_dps: The spin, in the site frame: zero unless given.
        """
        self._native.command(
            "SetVelocity", {"path": path, "velocity_mps": velocity_mps, "angular_velocity_dps": angular_velocity_dps}
        )

    def show_trajectory(self, path: str, body: str, fixed: bool | None = None) -> None:
        """Chooses the frame that a spacecraft's path is drawn in.

        path: The spacecraft.
        body: The body at the frame's origin, by name.
        fixed: Whether the frame turns with the body. By default it is inertial.
        """
        self._native.command("ShowTrajectory", {"path": path, "body": body, "fixed": fixed})

    def spawn_entity(
        self,
        name: str,
        at: str | None = None,
        asset: str | None = None,
        shape: Any | None = None,
        size_m: float | None = None,
        colour: ArrayLike | None = None,
        position_m: ArrayLike | None = None,
        rotation: ArrayLike | None = None,
    ) -> None:
        """Creates an entity directly under the site, from an asset or a shape.

        name: The last part of its path.
        at: The name or path of the spawn point at which it stands, facing that point's way.
        asset: A USD or glTF file as the scene would name it, or a part of one such as `rover.glb#Wheel`.
        shape: A primitive, in place of an asset.
        size_m: The shape's size. By default 1 m.
        colour: The shape's linear red, green and blue.
        position_m: From the spawn point and along its axes or, with none, in the site frame.
        rotation: Its rotation as x, y, z, w: from the spawn point's or, with none, in the site frame.
        """
        self._native.command(
            "SpawnEntity",
            {
                "name": name,
                "at": at,
                "asset": asset,
                "shape": shape,
                "size_m": size_m,
                "colour": colour,
                "position_m": position_m,
                "rotation": rotation,
            },
        )

    def throttle(self, path: str, level: float) -> None:
        """Sets how hard a thruster fires, until told otherwise.

        path: The path of a thruster, or of a prim above several, which then all fire alike.
        level: The share of the greatest force, from 0 for off to 1. A level above 0 but below the thruster's
            `minThrottle` gives that least level.
        """
        self._native.command("Throttle", {"path": path, "level": level})

    def thrust(self, path: str, force_n: ArrayLike) -> None:
        """Pushes a body at its centre of mass until told otherwise. The force turns with the body.

        path: The path of the body, of a prim in it, or of a prim that holds one assembly.
        force_n: The force, in the body's own axes.
        """
        self._native.command("Thrust", {"path": path, "force_n": force_n})

    def torque(self, path: str, torque_nm: ArrayLike) -> None:
        """Twists a body until told otherwise. The torque turns with the body.

        path: The path of the body, of a prim in it, or of a prim that holds one assembly.
        torque_nm: The torque, about the body's own axes.
        """
        self._native.command("Torque", {"path": path, "torque_nm": torque_nm})

    def transform_entity(
        self,
        path: str,
        position_m: ArrayLike | None = None,
        rotation: ArrayLike | None = None,
        scale: ArrayLike | None = None,
        snap_to_ground: bool | None = None,
    ) -> None:
        """Puts a prim somewhere in the site frame, with all that is beneath it. What is not given is kept.  The
        path of a vehicle means the vehicle where it now is, however far it has driven.

        path: The prim.
        position_m: Its new position in the site frame.
        rotation: Its new rotation in the site frame, as x, y, z, w.
        scale: Its new scale along its own axes, with its ancestors' scale counted in: the diagonal of
            `SitePose::stretch`. A live body keeps its size until the saved scene is loaded.
        snap_to_ground: Whether it then rises or sinks until its lowest point, or else its origin, is on the
            ground.
        """
        self._native.command(
            "TransformEntity",
            {
                "path": path,
                "position_m": position_m,
                "rotation": rotation,
                "scale": scale,
                "snap_to_ground": snap_to_ground,
            },
        )

    def undo(self) -> None:
        """Takes back the last edit."""
        self._native.command("Undo", {})

    def walk(
        self, path: str, forward_mps: float, right_mps: float | None = None, turn_dps: float | None = None
    ) -> None:
        """Walks an avatar until told otherwise.

        path: The path of the avatar.
        forward_mps: The speed ahead, which is negative to go back.
        right_mps: The speed to the right, which is negative to step left.
        turn_dps: The turn rate, which is positive to the left.
        """
        self._native.command(
            "Walk", {"path": path, "forward_mps": forward_mps, "right_mps": right_mps, "turn_dps": turn_dps}
        )

    def zoom(self, clearance_m: float, duration_s: float | None = None) -> None:
        """Moves the camera along its radial, into surface mode or out of it.

        clearance_m: The height above the ground to arrive at.
        duration_s: By default, the `zoom_duration_s` setting.
        """
        self._native.command("Zoom", {"clearance_m": clearance_m, "duration_s": duration_s})

    def zoom_by(self, factor: float) -> None:
        """Multiplies the clearance, or the distance from a followed prim.

        factor: Below 1 goes nearer.
        """
        self._native.command("ZoomBy", {"factor": factor})

    def altimeter(self, path: str) -> Any:
        """Gives the `range_m` along the beam, or `None` in it if nothing is within range."""
        return self._native.query("altimeter", (path,))

    def antenna(self, path: str) -> Any:
        """Gives an antenna's state, as `{ contact, target, range_m, light_time_s, windows }`. Each contact window
        is `{ from, to, from_s, to_s }`.
        """
        return self._native.query("antenna", (path,))

    def battery(self, path: str) -> Any:
        """Gives a battery's state, as `{ charge, lowest_charge, deepest_discharge_wh, stored_wh, net_w, unmet_wh,
        empty, events }`. Each event is `{ kind, utc, elapsed_s }`.
        """
        return self._native.query("battery", (path,))

    def body(self, path: str) -> Any:
        """Gives a body's `path`, `mass_kg`, `centre_of_mass_m`, `inertia_kg_m2`, `speed_mps`, `tilt_deg` and
        `gravity_mps2`; its physics `frame`, with its `frame_position_m` and `frame_velocity_mps` there; and
        whether physics is `resting`. For its entire assembly, it has `total_mass_kg`, `propellant_kg`,
        `contact_force_n` and `touching`, which lists prim paths and `"ground"`.
        """
        return self._native.query("body", (path,))

    def body_position(self, target: str | int, centre: str | int) -> Any:
        """Gives one body's geometric position from another, in ecliptic J2000 axes; each is a name or a NAIF id."""
        return self._native.query("body_position", (target, centre))

    def camera(self) -> Any:
        """Gives the fields below."""
        return self._native.query("camera", ())

    def clock(self) -> Any:
        """Gives `{ world_s, et_s, utc, elapsed_s, rate, paused }`; `elapsed_s` is celestial time run, without
        jumps.
        """
        return self._native.query("clock", ())

    def edits(self) -> Any:
        """Gives `{ count, can_redo, unsaved }`."""
        return self._native.query("edits", ())

    def encoders(self, path: str) -> Any:
        """Gives a vehicle's `joints`, each with its `path`, `axis`, `position`, `velocity` and `effort`, in
        degrees or metres.
        """
        return self._native.query("encoders", (path,))

    def entities(self) -> Any:
        """Gives `{ name, path, spawned }` of each spawned entity and each entity marker."""
        return self._native.query("entities", ())

    def faults(self) -> Any:
        """Gives the runtime faults so far, each `{ prim, tick, message }`."""
        return self._native.query("faults", ())

    def imager(self, path: str) -> Any:
        """Gives a camera's `width`, `height` and `baseline_m`, and its calibration as a caption gives it."""
        return self._native.query("imager", (path,))

    def imu(self, path: str) -> Any:
        """Gives the specific force `acceleration_mps2`, and the spin `angular_velocity_dps`."""
        return self._native.query("imu", (path,))

    def joint(self, path: str, axis: str | None = None) -> Any:
        """Gives a joint's state: whether it is `intact`, and the `force_n` and `torque_nm` that it carries. For a
        free axis it also has the `position`, the `velocity` and the drive's `effort`, as they were when the
        last substep began.
        """
        return self._native.query("joint", (path, axis))

    def lidar(self, path: str) -> Any:
        """Gives the numbers of `rays` and `returns` in the latest scan, with `nearest_m` and `nearest_point_m`."""
        return self._native.query("lidar", (path,))

    def local_pose(self, path: str) -> Any:
        """Gives `{ position_m, rotation, scale }` in the parent's space."""
        return self._native.query("local_pose", (path,))

    def location(self, path: str) -> Any:
        """Gives `{ latitude_deg, longitude_deg, height_m, clearance_m }`, or `None` with no site."""
        return self._native.query("location", (path,))

    def odometry(self, path: str) -> Any:
        """Gives the place that a vehicle's wheels reckon, as `x_m` ahead of its start, `y_m` to the left and
        `yaw_deg`, with `speed_mps`, `sideways_mps` and `turn_dps`.
        """
        return self._native.query("odometry", (path,))

    def physics_frame(self) -> Any:
        """Gives the active physics frame, as `"site"` or the path of a prim."""
        return self._native.query("physics_frame", ())

    def plan_route(self, path: str, options: Mapping[str, Any]) -> Any:
        """Gives a plan that starts at the present moment, as `{ found, why, waypoints, duration_s, distance_m,
        energy_wh, lowest_charge, longest_dark_s, steepest_deg, warnings }`. If there is no route, it has only
        `found` and `why`.
        """
        return self._native.query("plan_route", (path, options))

    def pose(self, path: str) -> Any:
        """Gives `{ position_m, rotation, velocity_mps, angular_velocity_dps }`."""
        return self._native.query("pose", (path,))

    def pose_at(self, path: str, epoch: Epoch) -> Any:
        """Gives `{ position_m, rotation }` at any epoch, for a prim that stands still, is animated, or is on a
        trajectory or a route; a body is known only within the last step.
        """
        return self._native.query("pose_at", (path, epoch))

    def prims(self) -> Any:
        """Gives every prim's path, sorted."""
        return self._native.query("prims", ())

    def raycast(self, origin: ArrayLike, direction: ArrayLike, max_m: float, frame: str | None = None) -> Any:
        """Gives the first hit along a ray, with its `prim`, `distance_m`, `point_m` and `normal`, or `None` if
        there is none.
        """
        return self._native.query("raycast", (origin, direction, max_m, frame))

    def route(self, path: str) -> Any:
        """Gives a prim's progress along its route, as `{ state, detail, speed_mps, slip, odometer_m, remaining_m,
        arrival, remaining_s }`. The state is `waiting`, `driving`, `halted`, `arrived`, `stuck`, `flat` or
        `off`. The detail names the place, or says why the prim stopped.
        """
        return self._native.query("route", (path,))

    def settings(self) -> Any:
        """Gives every setting, by name."""
        return self._native.query("settings", ())

    def shapecast(
        self, shape: Mapping[str, Any], origin: ArrayLike, direction: ArrayLike, max_m: float, frame: str | None = None
    ) -> Any:
        """Gives the first hit of a shape that is swept along a ray, in the form that `raycast` gives. The shape is
        a sphere `{ radius_m }`, a capsule `{ radius_m, height_m }` or a box `{ size_m: [x, y, z] }`.
        """
        return self._native.query("shapecast", (shape, origin, direction, max_m, frame))

    def signal(self, name: str) -> Any:
        """Gives the present value of a telemetry column, such as `"/Site/Mast.sun_visible"`."""
        return self._native.query("signal", (name,))

    def site(self) -> Any:
        """Gives `{ path, body, latitude_deg, longitude_deg, height_m, inertial_position_m }`; the last is in the
        body's `EclipticJ2000` frame.
        """
        return self._native.query("site", ())

    def sky(self, path: str) -> Any:
        """Gives `sun_az_deg`, `sun_el_deg`, `sun_distance_m`, `sun_visible`, and the same four of `earth`, at any
        prim.
        """
        return self._native.query("sky", (path,))

    def spawn_points(self) -> Any:
        """Gives each point's `{ name, path, position_m, rotation }`, as it stands now."""
        return self._native.query("spawn_points", ())

    def star_tracker(self, path: str) -> Any:
        """Gives the `rotation` from the prim's axes to J2000's, or else what it is `blinded_by`: `sun`, `earth` or
        `ground`.
        """
        return self._native.query("star_tracker", (path,))

    def sun_sensor(self, path: str) -> Any:
        """Gives the unit `direction` of the Sun, or `None` in it if the Sun is not seen."""
        return self._native.query("sun_sensor", (path,))

    def thruster(self, path: str) -> Any:
        """Gives a thruster's `level`, `force_n`, `max_force_n` and `min_throttle`, the `propellant_kg` in its
        tanks, and its `position_m` and `direction` in its body's axes.
        """
        return self._native.query("thruster", (path,))

    def vehicle(self, path: str) -> Any:
        """Gives a vehicle's chassis `path`, number of `wheels`, `speed_mps`, `turn_dps`, `heading_deg`,
        `odometer_m`, `waypoints_left` and `waypoint_distance_m`. It also has the state of the wheels:
        `encoder_m`, `slip`, `stuck`, `powered` and `wheel_states`.
        """
        return self._native.query("vehicle", (path,))

    def warnings(self) -> Any:
        """Gives the warnings so far."""
        return self._native.query("warnings", ())
