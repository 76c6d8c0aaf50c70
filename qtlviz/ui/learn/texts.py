"""What the five lessons say. In any text, [key|words] explains the words from the glossary."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Step:
    """One thing to try. `changes` are the dials and the scale, where not at their defaults."""

    title: str
    text: str
    changes: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Lesson:
    tab: str
    question: str
    introduction: str
    labels: dict[str, str]
    """For each dial but n."""
    settings: dict[str, Any]
    steps: tuple[Step, ...]
    moral: str
    quiz: tuple[str, str]
    """A question and its answer."""
    scales: bool = False
    """Whether the student can switch to the log scale."""


_LCQTL = {"method": "lcqtl", "permutations": 100, "reruns": 19}

LESSONS = {
    "threshold": Lesson(
        "LOD and threshold",
        "How high must a peak be before you believe it?",
        "At each place in the genome, the [lod|LOD] says how much better the trait is explained "
        "with a [qtl|QTL] there than without. Chance makes peaks too. To see how high, shuffle "
        "the genomes among the mice, scan again, and note the highest peak. The "
        "[threshold|threshold] is what only 5% of those [permutations|permutations] reach.",
        {"effect": "Effect of each allele (SD)"},
        {"method": "slm", "permutations": 1000},
        (
            Step(
                "Find a QTL",
                "One peak should clear the dashed line. It is broad because neighbouring loci "
                "are inherited together. Reveal the truth: is the top exactly on the QTL?",
            ),
            Step(
                "Take the QTL away",
                "Now every bump is noise. Draw again many times: about one draw in twenty still "
                "crosses the line, which is just what a 5% threshold promises.",
                {"effect": 0},
            ),
            Step(
                "Use too few mice",
                "The QTL is back, but 60 mice often miss it. No peak does not mean no QTL.",
                {"n": 60},
            ),
            Step(
                "Use many mice",
                "The peak grows in step with the number of mice, while the threshold hardly "
                "moves. That is why a larger cross finds smaller effects.",
                {"n": 600},
            ),
        ),
        "Judge a peak against the highest peak that chance gives anywhere in the genome, not "
        "against what chance gives at one locus.",
        (
            "With twenty chromosomes instead of five, would the threshold rise or fall?",
            "It would rise, since chance has more places in which to make a high peak.",
        ),
    ),
    "unequal_variance": Lesson(
        "Unequal variance",
        "Why does modelling the variance find a QTL in the mean?",
        "In this cross the males are much more variable than the females. The "
        "[slm|standard scan] trusts every mouse equally, so the noisy males drown the signal. "
        "The [dglm|mean-variance model] learns each sex's variance, and its "
        "[mqtl|mean test] gives the precise mice more weight.",
        {"effect": "Effect of each allele (female SD)", "sd_ratio": "Male SD ÷ female SD"},
        {"method": "dglm", "permutations": 200},
        (
            Step(
                "Compare the two curves",
                "The same mice, the same locus. The mean test usually clears its threshold while "
                "the standard scan does not. Below, the effect is plain in the females alone.",
            ),
            Step(
                "Make the sexes alike",
                "With equal variances the two curves all but coincide. Allowing for unequal "
                "variance costs almost nothing when it is not needed.",
                {"sd_ratio": 1},
            ),
            Step(
                "Make the males noisier still",
                "The standard scan sinks into the noise. The mean test hardly changes, because "
                "it was already leaning on the females.",
                {"sd_ratio": 8},
            ),
            Step(
                "Check that it is no trick",
                "With no QTL, draw again several times. The mean test has a threshold of its "
                "own, and crosses it no more often than the standard scan does.",
                {"effect": 0},
            ),
        ),
        "If sex, batch or the locus itself changes the spread, put it in the variance model. You "
        "gain power to find ordinary QTL.",
        (
            "Sex is already a covariate in the standard scan. Why is that not enough?",
            "A covariate in the mean removes the difference between the sexes' averages. It "
            "leaves the males as noisy as before, and still counts each as fully as a female.",
        ),
    ),
    "variance_qtl": Lesson(
        "Variance QTL",
        "Does a locus change the spread, or is it the scale?",
        "Some loci make a trait more variable without moving its average, and only the "
        "[vqtl|variance test] sees them. But when effects multiply, as with hormone levels, a "
        "larger mean brings a larger spread with it. On the wrong [scale|scale], an ordinary "
        "QTL then looks like a variance QTL.",
        {"sd_ratio": "Chr 2: SD of BB ÷ SD of AA", "fold": "Chr 4: mean of BB ÷ mean of AA"},
        {"method": "dglm", "permutations": 200},
        (
            Step(
                "A true variance QTL",
                "The variance test peaks on chr 2, and the standard scan has little or nothing. "
                "In the mean-SD plot the genotypes stand one above another.",
                {"fold": 1},
            ),
            Step(
                "Add a QTL that multiplies",
                "Chr 4 only multiplies the trait, yet the variance test peaks there too. Its "
                "genotypes lie on a rising line: the spread follows the mean.",
            ),
            Step(
                "Take logs",
                "On the log scale, multiplying becomes adding. The variance peak on chr 4 goes, "
                "and the one on chr 2 stays. No scale removes a true variance QTL like this one.",
                {"scale": "log"},
            ),
        ),
        "Before you report a variance QTL, see whether a change of scale removes it. qtlviz does "
        "that for you when it gives a peak's [kind|kind].",
        (
            "Two genotypes have the same mean but different SDs. Could taking logs be the cure?",
            "No. A transform shrinks the spread where the mean is high, so it can only even out "
            "SDs that rise or fall with the mean.",
        ),
        scales=True,
    ),
    "hidden_classes": Lesson(
        "Hidden classes",
        "What if a QTL acts one way in some mice and the opposite way in the rest?",
        "Suppose that something you never recorded, such as an infection, splits the cross into "
        "two classes. Averaged over both, a strong QTL can cancel to nothing. The "
        "[lcqtl|latent class scan] fits two classes at each locus, each with its own effect, and "
        "gives every mouse a [posterior|chance] of being in each.",
        {
            "effect": "Effect in the first class (SD)",
            "other_effect": "Effect in the second class (SD)",
            "share": "Share in the first class",
        },
        _LCQTL,
        (
            Step(
                "Effects that cancel",
                "The one-class curve is flat, and the two-class curve has a tall peak. Reveal "
                "the truth: heterozygotes look alike in both classes, so their class is a guess.",
            ),
            Step(
                "A QTL in one class only",
                "The standard scan sees the QTL, but at half its size. The two-class scan shows "
                "that it is large in some mice and absent in the others.",
                {"effect": 3, "other_effect": 0},
            ),
            Step(
                "Small effects",
                "Classes can only be told apart by the trait. When they overlap this much, they "
                "usually go unnoticed, or cannot be told from a variance QTL.",
                {"effect": 0.75, "other_effect": -0.75},
            ),
            Step(
                "The same effect in both",
                "Now the classes make no difference. Two classes gain nothing, and the verdict "
                "should fall back towards one class.",
                {"effect": 1, "other_effect": 1},
            ),
        ),
        "A flat standard scan does not prove that a locus does nothing. If classes appear, the "
        "next question is what separates them: open this cross and see the factor search.",
        (
            "Why can hidden classes look like a variance QTL?",
            "Opposite effects push the homozygotes of the two classes apart and leave the "
            "heterozygotes together. So the spread depends on the genotype, as at a variance QTL.",
        ),
    ),
    "skew": Lesson(
        "Skew fakes classes",
        "Two classes fit better. Does that mean that they exist?",
        "There are no classes in this cross, only one ordinary QTL and a skewed trait. But two "
        "bell curves can imitate a long tail, so [delta_aicc|delta AICc] favours two classes. "
        "The verdict asks more: does the trait beat [reruns|reruns] of the whole search on "
        "traits that have the same shape and no classes?",
        {"effect": "Effect of each allele (SD)", "skew": "Skew"},
        _LCQTL,
        (
            Step(
                "Be fooled",
                "Delta AICc is far above 6, the usual mark of strong evidence. Yet the histogram "
                "shows that one class is merely the tail, and the trait falls among the reruns.",
            ),
            Step(
                "Collect more data",
                "More mice make delta AICc larger, not smaller: it grows surer that the trait is "
                "not normal. The verdict is not moved.",
                {"n": 600},
            ),
            Step(
                "Take logs",
                "The same mice on the log scale: the tail is gone, and most of delta AICc with "
                "it. Real classes would survive a change of scale.",
                {"scale": "log"},
            ),
            Step(
                "Remove the skew",
                "Draw again several times. Even with a normal trait delta AICc sometimes passes "
                "6, because the search has tried so many loci.",
                {"skew": 0},
            ),
        ),
        "A better fit shows only that the trait is not one bell curve. Believe in classes when "
        "their QTL effects differ by more than the reruns' do.",
        (
            "The verdict is 'Mixture only'. Does that rule out real subgroups?",
            "No. Subgroups that differ only in their average would give it too. It says that "
            "nothing suggests that the QTL act differently in them.",
        ),
        scales=True,
    ),
}
