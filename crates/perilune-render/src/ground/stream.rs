//! Samples the ground on other threads while frames go on.

use std::{
    sync::{Arc, Mutex, PoisonError, mpsc},
    thread,
};

use perilune_terrain::Terrain;

use super::{Ground, GroundBuilder, Viewpoint};

type Latest = Arc<Mutex<Option<Arc<Ground>>>>;

/// A [`GroundBuilder`] that follows a moving camera. Its thread ends when it is dropped.
pub struct GroundStream {
    requests: mpsc::Sender<Viewpoint>,
    requested: Option<Viewpoint>,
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
    pub fn follow(&mut self, viewpoint: Viewpoint) -> Option<Arc<Ground>> {
        if self.requested.replace(viewpoint) != Some(viewpoint) {
            self.requests.send(viewpoint).ok()?;
        }
        self.latest.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

fn follow(mut builder: GroundBuilder, requests: &mpsc::Receiver<Viewpoint>, latest: &Latest) {
    while let Ok(mut viewpoint) = requests.recv() {
        loop {
            match requests.try_recv() {
                Ok(newer) => viewpoint = newer,
                Err(mpsc::TryRecvError::Disconnected) => return,
                Err(mpsc::TryRecvError::Empty) => {
                    let ground = builder.step(&viewpoint);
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
