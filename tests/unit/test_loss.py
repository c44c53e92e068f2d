import numpy as np
import pytest
import torch

from pgcc.errors import InputError
from pgcc.features.cells import scored_lags
from pgcc.geometry.pair import Pair, lag_prior
from pgcc.lab.augmentation.mixing import Clips
from pgcc.lab.models.evidence.loss import Targets, delay_loss, evidence_loss, speech_loss
from pgcc.lab.models.paper.task import mean_squared_error
from pgcc.lab.models.speech.task import detector_loss
from pgcc.speech.detector import LOOK_AHEAD
from tests.signals import RATE

PAIR = Pair(0.2)


def targets(lags, pair=PAIR, frames=1, **second):
    clips = Clips(
        None, np.array(lags) / RATE, np.ones(len(lags) * frames), pair.spacing_m, **second
    )
    return Targets.of(clips, pair, scored_lags(pair))


def peaks(lags, pair=PAIR, width=0.2):
    """Gaussian log-likelihoods, with a last axis over the scored lags."""
    offsets = scored_lags(pair) - np.array(lags)[..., None]
    return torch.tensor(-0.5 * (offsets / width) ** 2, dtype=torch.float32)


@pytest.mark.parametrize(("spacing_m", "lag"), [(0.046, 1.3), (0.2, -6.6), (0.2, 0), (1, 40.1)])
def test_the_loss_is_lowest_at_the_true_delay(spacing_m, lag):
    pair = Pair(spacing_m)
    guesses = np.arange(-pair.max_lag, pair.max_lag, 0.1)
    truth = targets([lag], pair)
    losses = [delay_loss(peaks([[guess]], pair), truth).item() for guess in guesses]
    assert guesses[np.argmin(losses)] == pytest.approx(lag, abs=0.1)


def test_scores_that_say_nothing_cost_the_priors_cross_entropy_and_the_error_of_zero():
    grid = PAIR.grid()
    point = 3 * (len(grid) - 1) // 4  # half the largest delay
    flat = torch.zeros(1, 1, len(scored_lags(PAIR)))
    expected = -np.log(lag_prior(grid)[point]) + 6 * 0.5**2
    assert delay_loss(flat, targets([grid[point]])).item() == pytest.approx(expected, rel=1e-4)


def test_a_wrong_answer_costs_more_the_surer_it_is():
    sure, unsure = (delay_loss(peaks([[2]], width=width), targets([4])) for width in (0.2, 2))
    assert sure > 5 * unsure


def test_a_delay_past_the_limit_counts_as_the_limit():
    scores = peaks([[9]])
    past, at = (delay_loss(scores, targets([PAIR.max_lag * share])) for share in (1.03, 1))
    assert past == pytest.approx(at)


def test_each_output_is_scored_against_its_own_clip():
    truth, heard = targets([-5, 3], frames=2), torch.full((4,), 9.0)
    right, crossed = peaks([-5, -5, 3, 3]), peaks([-5, 3, -5, 3])
    best = evidence_loss((right, right, heard), truth)
    assert evidence_loss((crossed, right, heard), truth) > best + 5
    assert evidence_loss((right, crossed, heard), truth) > best + 5
    assert evidence_loss((right, right, -heard), truth) > best + 5


def test_increments_add_up_in_both_directions():
    def loss(*shares):
        increments = peaks([3] * 3) * torch.tensor(shares)[:, None]
        return evidence_loss((peaks([3] * 3), increments, torch.zeros(3)), targets([3], frames=3))

    assert loss(1, 0, 0) == pytest.approx(loss(0, 0, 1))
    assert loss(1, 0, 1) < loss(0, 1, 0) < loss(0, 0, 0)


def test_with_no_talker_the_best_scores_say_nothing():
    scores = torch.zeros(1, 1, len(scored_lags(PAIR)), requires_grad=True)
    delay_loss(scores, targets([np.nan])).backward()
    assert scores.grad.abs().max() < 1e-5


def test_of_two_talkers_each_frame_has_its_share_of_both_and_no_increment():
    second = {"second_tdoa_s": np.array([4 / RATE]), "second_share": np.array([0, 0.25, 1])}
    truth = targets([-4], frames=3, **second)
    assert (truth.label[0] @ truth.grid * PAIR.max_lag).tolist() == pytest.approx([-4, -2, 4], 1e-4)
    increments = peaks([0] * 3).requires_grad_()
    evidence_loss((peaks([0] * 3), increments, torch.zeros(3)), truth).backward()
    assert not increments.grad.any()


def test_each_of_the_detectors_outputs_is_scored_against_an_earlier_frame():
    labels = torch.tensor([0.0, 1, 1, 0] * 5)[:, None]
    right = torch.stack([40 * labels.roll(back, 0) - 20 for back in range(LOOK_AHEAD + 1)], dim=2)
    assert detector_loss((right, None), labels) < 1e-6
    assert detector_loss((right.roll(1, 2), None), labels) > 1


def test_a_frame_without_a_speech_label_teaches_nothing():
    log_odds = torch.zeros(3, requires_grad=True)
    speech_loss(log_odds, torch.tensor([1, 0, np.nan])).backward()
    assert log_odds.grad.tolist() == pytest.approx([-0.5 / 3, 0.5 / 3, 0])


def test_the_papers_loss_is_in_samples_squared():
    assert mean_squared_error(torch.tensor([1.0, -3]), torch.tensor([2.0, 0])) == 5


def test_a_network_with_a_column_of_delays_is_refused():
    with pytest.raises(InputError, match=r"one delay a frame, of shape \(4,\); .* \(4, 1\)"):
        mean_squared_error(torch.zeros(4, 1), torch.zeros(4))
