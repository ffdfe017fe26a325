// Arithmetic on the three-number arrays that pose(), site() and body_position() give.

fn plus(a, b) { [a[0] + b[0], a[1] + b[1], a[2] + b[2]] }

fn minus(a, b) { [a[0] - b[0], a[1] - b[1], a[2] - b[2]] }

fn times(a, factor) { [a[0] * factor, a[1] * factor, a[2] * factor] }

fn dot(a, b) { a[0] * b[0] + a[1] * b[1] + a[2] * b[2] }

fn cross(a, b) { [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]] }

fn length(a) { sqrt(dot(a, a) * 1.0) }

fn distance(a, b) { length(minus(a, b)) }

fn angle_deg(a, b) { atan(length(cross(a, b)), dot(a, b) * 1.0).to_degrees() }

// A vector turned by a quaternion [x, y, z, w].
fn rotate(rotation, a) {
    let twice = times(cross(rotation, a), 2.0);
    plus(plus(a, times(twice, rotation[3])), cross(rotation, twice))
}

// The same angle, from -180 to 180.
fn wrap_deg(angle) { angle - 360.0 * round(angle / 360.0) }

// The orbit camera's angles for a direction in a body's EclipticJ2000 frame.
fn orbit_angles(direction) {
    let d = times(direction, 1.0);
    #{ yaw_deg: atan(d[1], d[0]).to_degrees(), pitch_deg: atan(d[2], hypot(d[0], d[1])).to_degrees() }
}
