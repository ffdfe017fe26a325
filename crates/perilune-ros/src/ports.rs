//! The two places that a message goes.

use perilune_frames::{Code, Diagnostic};

use crate::{live::Live, messages::Time, recording::Recording, schema::Message};

pub(crate) const STATIC_TRANSFORMS: &str = "/tf_static";
/// Fast DDS, as ROS 2 sets it up, drops messages much larger than this without a word.
const LARGEST_SAFE_BYTES: usize = 200_000;

#[derive(Default)]
pub(crate) struct Ports {
    pub recording: Option<Recording>,
    pub live: Option<Live>,
    /// The time that messages are logged at.
    pub now: Time,
    /// The world time that passed in the scenes before this one.
    pub earlier_s: f64,
    pub warnings: Vec<Diagnostic>,
}

impl Ports {
    /// Whether anything would take a message that is costly to make. It advertises the topic.
    pub fn wants<M: Message>(&mut self, topic: &str) -> bool {
        self.is_heard::<M>(topic) || self.recording.is_some()
    }

    /// Whether a topic has a live subscriber. It advertises the topic.
    pub fn is_heard<M: Message>(&mut self, topic: &str) -> bool {
        self.live.as_mut().is_some_and(|live| live.is_heard::<M>(topic))
    }

    pub fn send<M: Message>(&mut self, topic: &str, message: M) {
        self.recording.iter_mut().for_each(|recording| recording.write(topic, &self.now, &message));
        self.publish(topic, message);
    }

    /// Sends a message to the live node alone.
    pub fn publish<M: Message>(&mut self, topic: &str, message: M) {
        self.warnings.extend(self.live.as_mut().and_then(|live| live.publish(topic, message).err()));
    }

    /// Sends a message of about this many bytes, with a warning if a subscriber may never get it.
    pub fn send_large<M: Message>(&mut self, topic: &str, bytes: usize, message: M) {
        if bytes > LARGEST_SAFE_BYTES && self.is_heard::<M>(topic) {
            let problem = format!(
                "{topic} has messages over 200 kB, which a Fast DDS subscriber may drop in silence; give it a \
                 listenSocketBufferSize of 4 MiB, or take a picture's `compressed` topic"
            );
            self.warnings.push(Diagnostic::new(Code::Doubtful, problem));
        }
        self.send(topic, message);
    }
}
