//! An MCAP file in the `ros2` profile, as rosbag2 writes one.

use std::{
    collections::{BTreeMap, HashMap},
    io,
};

use byteorder::LittleEndian;
use mcap::{WriteOptions, Writer, records::MessageHeader};
use perilune_frames::StagedFile;

use crate::{messages::Time, ports::STATIC_TRANSFORMS, schema::Message};

/// What comes before little-endian CDR.
const ENCAPSULATION: [u8; 4] = [0, 1, 0, 0];
/// Reliable and transient local, in rosbag2's spelling, so that a replay reaches late subscribers too.
const LATCHED: &str = "- history: 1\n  depth: 1\n  reliability: 1\n  durability: 1\n  deadline:\n    sec: 0\n    nsec: 0\n  \
    lifespan:\n    sec: 0\n    nsec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n    sec: 0\n    nsec: 0\n  \
    avoid_ros_namespace_conventions: false";

pub(crate) struct Recording {
    writer: Writer<StagedFile>,
    /// Each topic's channel, and the messages so far in it.
    channels: HashMap<String, (u16, u32)>,
    failure: Option<io::Error>,
}

impl Recording {
    pub fn new(file: StagedFile) -> io::Result<Self> {
        let writer =
            WriteOptions::new().profile("ros2").library("perilune").create(file).map_err(io::Error::other)?;
        Ok(Self { writer, channels: HashMap::new(), failure: None })
    }

    pub fn write<M: Message>(&mut self, topic: &str, now: &Time, message: &M) {
        if self.failure.is_none() {
            self.failure = self.try_write(topic, now, message).err().map(io::Error::other);
        }
    }

    fn try_write<M: Message>(
        &mut self,
        topic: &str,
        now: &Time,
        message: &M,
    ) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
        let (channel_id, sequence) = match self.channels.get(topic) {
            Some(&(channel, count)) => (channel, count.wrapping_add(1)),
            None => {
                let name = format!("{}/msg/{}", M::PACKAGE, M::NAME);
                let schema = self.writer.add_schema(&name, "ros2msg", M::schema().as_bytes())?;
                let offered = if topic == STATIC_TRANSFORMS { LATCHED } else { "" };
                let metadata = BTreeMap::from([("offered_qos_profiles".to_owned(), offered.to_owned())]);
                (self.writer.add_channel(schema, topic, "cdr", &metadata)?, 0)
            }
        };
        self.channels.insert(topic.to_owned(), (channel_id, sequence));
        let mut bytes = ENCAPSULATION.to_vec();
        cdr_encoding::to_writer::<M, LittleEndian, _>(&mut bytes, message)?;
        let header = MessageHeader {
            channel_id,
            sequence,
            log_time: now.nanoseconds(),
            publish_time: now.nanoseconds(),
        };
        Ok(self.writer.write_to_known_channel(&header, &bytes)?)
    }

    pub fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    pub fn finish(mut self) -> io::Result<StagedFile> {
        self.failure.take().map_or(Ok(()), Err)?;
        self.writer.finish().map_err(io::Error::other)?;
        Ok(self.writer.into_inner())
    }
}
