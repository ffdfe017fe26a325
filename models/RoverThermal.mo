model RoverThermal "A small rover's shell and warm box, with a heater and a louvred radiator"
  constant Real sigma(unit = "W/(m2.K4)") = 5.670374419e-8;
  constant Real degree = 3.141592653589793 / 180;

  parameter Real solarFlux(unit = "W/m2") = 1361;
  parameter Real topArea(unit = "m2") = 1.0;
  parameter Real sideArea(unit = "m2") = 2.0 "All the sides together";
  parameter Real absorptance = 0.25 "Of the shell, in sunlight";
  parameter Real emittance = 0.7 "Of the shell, in the infrared";
  parameter Real shellCapacity(unit = "J/K") = 15000;
  parameter Real boxCapacity(unit = "J/K") = 40000 "Battery and electronics";
  parameter Real insulation(unit = "W/K") = 0.25 "From the box to the shell";
  parameter Real radiatorArea(unit = "m2") = 0.4 "It sees only space";
  parameter Real radiatorEmittance = 0.85 "With the louvres open";
  parameter Real louvreOpen(unit = "K") = 303.15 "They open over the 10 K below this";
  parameter Real heaterPower(unit = "W") = 60;
  parameter Real setPoint(unit = "K") = 273.15 "The heater comes on over the 5 K below this";
  parameter Real albedo = 0.12 "Of the ground";
  parameter Real groundEmittance = 0.95;
  parameter Real nightGround(unit = "K") = 80;
  parameter Real startBox(unit = "K") = 283.15;
  parameter Real startShell(unit = "K") = 220;

  input Real sun_visible(start = 0) "Share of the Sun's disc in view";
  input Real sun_el_deg(start = 0);
  input Real dissipation_w(start = 0) "Of the electronics in the box";

  output Real box_k(unit = "K", start = startBox, fixed = true);
  output Real shell_k(unit = "K", start = startShell, fixed = true);
  output Real heater_w(unit = "W");

protected
  Real rise = max(sin(sun_el_deg * degree), 0);
  Real flux = solarFlux * sun_visible;
  Real groundFacing = topArea + sideArea / 2 "The belly, and half of each side's view";
  Real groundGlow = max((1 - albedo) * flux * rise, groundEmittance * sigma * nightGround ^ 4);
  // Averaged over headings, the sides show 1 / pi of their area to a level Sun.
  Real sunlight = flux * (topArea * rise + sideArea / (180 * degree) * cos(sun_el_deg * degree));
  Real absorbed = absorptance * (sunlight + albedo * flux * rise * groundFacing) + emittance * groundGlow * groundFacing;
  Real leak = insulation * (box_k - shell_k);
  Real louvre = noEvent(min(max((box_k - louvreOpen) / 10 + 1, 0), 1));

equation
  heater_w = heaterPower * noEvent(min(max((setPoint - box_k) / 5, 0), 1));
  boxCapacity * der(box_k) = dissipation_w + heater_w - leak - louvre * radiatorEmittance * sigma * radiatorArea * box_k ^ 4;
  shellCapacity * der(shell_k) = absorbed + leak - emittance * sigma * (2 * topArea + sideArea) * shell_k ^ 4;

  annotation(experiment(StopTime = 86400, Interval = 60));
end RoverThermal;
