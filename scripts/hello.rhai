// Prints the time and the Sun's place, as the site's root prim sees it.
let sun = sky("/Site");
print(`${clock().utc}: the Sun is at azimuth ${sun.sun_az_deg}, elevation ${sun.sun_el_deg}`);
