//! Samples the ground on other threads while frames go on.

use std::{
    sync::{Arc, Mutex, PoisonError, mpsc},
    thread,
};

use perilune_terrain::Terrain;

use super::{Ground, GroundBuilder, GroundRequest};

type Latest = Arc<Mutex<Option<Arc<Ground>>>>;

/// A [`GroundBuilder`] that follows a moving camera. Its thread ends when it is dropped.
pub struct GroundStream {
    requests: mpsc::Sender<GroundRequest>,
    requested: Option<GroundRequest>,
    latest: Latest,
}

impl GroundStream {
    /// Starts the thread, which waits for a viewpoint.
    pub fn new(terrain: Arc<Terrain>) -> Self {
        let (requests, received) = mpsc::channel();
        let latest = Latest::default();
        let published = latest.clone();
        thread::spawn(move || {
            // A pool of its own, so that the simulation's parallel work never queues behind the ground's.
            let threads = rayon::current_num_threads().saturating_sub(1).max(1);
            let work = move || follow(GroundBuilder::new(terrain), &received, &published);
            match rayon::ThreadPoolBuilder::new().num_threads(threads).build() {
                Ok(pool) => pool.install(work),
                Err(_) => work(),
            }
        });
        Self { requests, requested: None, latest }
    }

    /// Asks for the ground of a viewpoint, and returns the best so far without waiting.
    pub fn follow(&mut self, request: GroundRequest) -> Option<Arc<Ground>> {
        if self.requested.replace(request) != Some(request) {
            self.requests.send(request).ok()?;
        }
        self.latest.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

fn follow(mut builder: GroundBuilder, requests: &mpsc::Receiver<GroundRequest>, latest: &Latest) {
    while let Ok(mut request) = requests.recv() {
        loop {
            match requests.try_recv() {
                Ok(newer) => request = newer,
                Err(mpsc::TryRecvError::Disconnected) => return,
                Err(mpsc::TryRecvError::Empty) => {
                    let ground = builder.step(&request);
                    let complete = ground.complete;
                    *latest.lock().unwrap_or_else(PoisonError::into_inner) = Some(ground);
                    if complete {
                        break;
                    }
                }
            }
        }
    }
}
