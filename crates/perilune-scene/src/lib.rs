//! USD in, a plain scene out.
