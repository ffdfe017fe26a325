let name = "par" + "ams";
import name as params;
assert(params::POWER == 10);
