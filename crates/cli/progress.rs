//! A progress bar that appears only on a terminal, and only once the work has taken a while.

use std::{
    io::IsTerminal,
    sync::mpsc::{self, RecvTimeoutError},
    thread::JoinHandle,
    time::Duration,
};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(400);

pub struct Progress {
    bar: ProgressBar,
    timer: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    /// With a number of `steps` it is a bar, and otherwise a spinner.
    pub fn start(message: &'static str, steps: Option<usize>) -> Self {
        let bar =
            ProgressBar::with_draw_target(steps.map(|steps| steps as u64), ProgressDrawTarget::hidden())
                .with_message(message);
        let timer = std::io::stderr().is_terminal().then(|| {
            let (done, wait) = mpsc::channel();
            let bar = bar.clone();
            let show = move || {
                if wait.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                    let template =
                        if steps.is_some() { "{msg} {bar:30} {pos}/{len}" } else { "{spinner} {msg}" };
                    let style = ProgressStyle::with_template(template);
                    bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                    bar.enable_steady_tick(Duration::from_millis(100));
                }
            };
            (done, std::thread::spawn(show))
        });
        Self { bar, timer }
    }

    /// [`Progress::step`] for work that outlives this borrow. A spinner shows the count.
    pub fn stepper(&self) -> Box<dyn Fn() + Send + Sync> {
        let (bar, message) = (self.bar.clone(), self.bar.message());
        Box::new(move || {
            bar.inc(1);
            bar.set_message(format!("{message}: {}", bar.position()));
        })
    }

    pub fn step(&self) {
        self.bar.inc(1);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((done, thread)) = self.timer.take() {
            drop(done);
            let _ = thread.join();
        }
        self.bar.finish_and_clear();
    }
}
