//! Words on a map, placed so that none covers another or a mark.
//!
//! Placement is greedy: each label takes the first free one of its places, and is left out if none is free.

use glam::{IVec2, Vec2};

use super::{INK, LINE_HEIGHT, PAPER, canvas::Canvas};

/// The sides of a mark that a label may touch, best first: the upper right, as maps have it, and then round.
const SIDES: [[i32; 2]; 8] = [[1, -1], [1, 0], [1, 1], [-1, -1], [-1, 0], [-1, 1], [0, -1], [0, 1]];
/// The ways that a leader line may run, clockwise from the right. None is level, or it would read as a minus.
const LEADER_WAYS_DEG: [f32; 10] = [-45.0, 45.0, -135.0, 135.0, -25.0, 25.0, -155.0, 155.0, -90.0, 90.0];
/// How far from its mark's centre a label at the end of a leader line may be.
const LEADER_REACHES: [f32; 4] = [34.0, 46.0, 58.0, 70.0];

#[derive(Clone, Copy, Debug)]
struct Rectangle {
    centre: IVec2,
    half: IVec2,
}

impl Rectangle {
    fn overlaps(&self, other: &Self) -> bool {
        (self.centre - other.centre).abs().cmplt(self.half + other.half).all()
    }

    fn holds(&self, other: &Self) -> bool {
        (self.centre - other.centre).abs().cmple(self.half - other.half).all()
    }
}

pub(super) struct Labels {
    frame: Rectangle,
    taken: Vec<Rectangle>,
    placed: Vec<(Rectangle, String)>,
    /// Each line's mark, and its two ends counted from there.
    leaders: Vec<(IVec2, [Vec2; 2])>,
}

impl Labels {
    pub fn within(corner: IVec2, size: IVec2) -> Self {
        let frame = Rectangle { centre: corner + size / 2, half: size / 2 };
        Self { frame, taken: Vec::new(), placed: Vec::new(), leaders: Vec::new() }
    }

    pub fn keep_clear(&mut self, centre: IVec2, reach: i32) {
        self.taken.push(Rectangle { centre, half: IVec2::splat(reach) });
    }

    fn is_free(&self, room: &Rectangle) -> bool {
        self.frame.holds(room) && !self.taken.iter().any(|other| other.overlaps(room))
    }

    /// Puts words at the first of these centres that is free, and says whether there was one.
    pub fn place(&mut self, words: &str, centres: impl IntoIterator<Item = IVec2>) -> bool {
        let half = half_size(words);
        let room =
            centres.into_iter().map(|centre| Rectangle { centre, half }).find(|room| self.is_free(room));
        self.taken.extend(room);
        self.placed.extend(room.map(|room| (room, words.to_owned())));
        room.is_some()
    }

    /// Puts words against a mark that reaches so far from `at` or, in a crowd, at the end of a line from it.
    pub fn place_beside(&mut self, at: IVec2, reach: i32, words: &str) {
        let half = half_size(words);
        // A label at a corner is tucked halfway down the mark's side, so that it reads as the mark's.
        let beside = |side: IVec2| {
            at + side * IVec2::new(half.x + reach, half.y + if side.x == 0 { reach } else { 0 })
        };
        if self.place(words, SIDES.map(|side| beside(side.into()))) {
            return;
        }
        let ways = LEADER_WAYS_DEG.map(|way_deg| Vec2::from_angle(way_deg.to_radians()));
        let leaders = LEADER_REACHES.into_iter().flat_map(|length| ways.map(|way| (way, length)));
        // A line that passes beneath other words is better than no label, and is the last resort.
        for (may_cross, (way, length)) in
            [false, true].into_iter().flat_map(|may| leaders.clone().map(move |it| (may, it)))
        {
            let end = length - (half.as_vec2() / way.abs()).min_element();
            let dot = |along: i32| Rectangle {
                centre: at + (way * along as f32).as_ivec2(),
                half: IVec2::splat(2),
            };
            let dots = || (reach..end as i32).step_by(3).map(dot);
            let crosses_words = dots().any(|dot| self.placed.iter().any(|(room, _)| room.overlaps(&dot)));
            if end > reach as f32
                && (may_cross || !crosses_words)
                && self.place(words, [at + (way * length).as_ivec2()])
            {
                self.taken.extend(dots());
                return self.leaders.push((at, [way * reach as f32, way * end]));
            }
        }
    }

    pub fn draw_leaders(&self, canvas: &mut Canvas) {
        for (thickness, colour) in [(3.0, INK), (1.0, PAPER)] {
            self.leaders.iter().for_each(|(at, ends)| canvas.line(*at, *ends, thickness, colour));
        }
    }

    pub fn draw(&self, canvas: &mut Canvas) {
        for (room, words) in &self.placed {
            canvas.edged_text(room.centre - (room.half.x - 2) * IVec2::X, words, PAPER, INK);
        }
    }
}

/// Half the room that words need, with their edge and a little air.
fn half_size(words: &str) -> IVec2 {
    IVec2::new(Canvas::text_width(words) / 2 + 3, LINE_HEIGHT / 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crowd_in_a_corner_is_all_labelled_with_nothing_covered() {
        let mut labels = Labels::within(IVec2::ZERO, IVec2::splat(300));
        let marks: Vec<_> =
            (0..9).map(|index| IVec2::new(240, 30) + 11 * IVec2::new(index % 3, index / 3)).collect();
        marks.iter().for_each(|at| labels.keep_clear(*at, 9));
        marks.iter().zip(10..).for_each(|(at, rank)| labels.place_beside(*at, 9, &rank.to_string()));
        assert!(labels.placed.len() == 9 && !labels.leaders.is_empty());

        let mut inked = std::collections::HashSet::new();
        for (room, words) in &labels.placed {
            for at in super::super::cells(2 * room.half).map(|cell| room.centre - room.half + cell) {
                assert!(
                    inked.insert(at) && at.min_element() >= 0 && at.max_element() < 300,
                    "{words} at {at}"
                );
                assert!(marks.iter().all(|mark| mark.distance_squared(at) >= 81), "{words} at {at}");
            }
        }
    }
}
