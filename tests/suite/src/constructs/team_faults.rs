//! A fault in one thread ends its team, and the first in the serial order is reported.

use super::noise;
use crate::case::catch;
use omp_suite_macros::case;

#[case(panics)]
fn the_lowest_team_and_then_the_lowest_inner_iteration() {
    let mut cells = vec![0; 8 * 1000];
    #[teams_distribute(num_teams(3))]
    for team in 0..8usize {
        #[parallel_for]
        for i in 0..1000usize {
            // The first to fail is not on the lowest thread that does.
            assert!(team < 4 || i + team * 50 < 700 || i % 5 != 0, "{team} and {i}");
            cells[team * 1000 + i] = i;
        }
    }
}

#[case(panics)]
fn the_others_do_not_wait_for_what_the_failed_thread_would_have_written() {
    let (values, mut rounds) = (noise(300), vec![0; 2]);
    #[teams_distribute]
    for team in 0..2 {
        let mut done = [false; 300];
        let mut missing = 1;
        while missing > 0 {
            #[parallel_for]
            for i in 0..300 {
                done[i] = values[i * i / 290] < u32::MAX;
            }
            missing = 0;
            #[parallel_for(reduction(+: missing))]
            for i in 0..300 {
                missing += u32::from(!done[i]);
            }
            rounds[team] += 1;
        }
    }
}

#[case(panics)]
fn an_earlier_inner_loop_comes_first() -> u32 {
    let mut total = 0;
    #[teams_distribute(reduction(+: total), thread_limit(7))]
    for team in 0..3u32 {
        for round in 0..4 {
            #[parallel_for]
            for i in 0..100u32 {
                assert!(team + round < 2 || i < 90 - 40 * (round % 3), "{team}, {round} and {i}");
            }
        }
        total += 1;
    }
    total
}

#[case(panics)]
fn a_statement_of_the_team_itself() {
    let (values, mut sums) = (noise(5), vec![0; 9]);
    #[teams_distribute]
    for team in 0..9 {
        let mut sum = 0;
        #[parallel_for(reduction(+: sum))]
        for i in 0..team {
            sum += i;
        }
        sums[team] = values[sum];
    }
}

#[case]
fn an_overflow_in_an_inner_reduction_follows_the_profile() -> Result<[u8; 2], String> {
    let run = || {
        let mut sums = [0; 2];
        #[teams_distribute]
        for team in 0..2 {
            let mut sum = 0u8;
            #[parallel_for(reduction(+: sum))]
            for _ in 0..300 {
                sum += 1;
            }
            sums[team] = sum;
        }
        sums
    };
    catch(run).map_err(|panic| panic.message)
}
