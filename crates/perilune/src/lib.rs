//! A runtime for lunar missions: USD scenes on the real Moon, under the real sky.
