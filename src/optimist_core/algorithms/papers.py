"""Citations that several algorithms share."""

UCRL2 = "Jaksch, Ortner and Auer (2010), Near-optimal Regret Bounds for Reinforcement Learning"
UCRL3 = (
    "Bourel, Maillard and Talebi (2020), "
    "Tightening Exploration in Upper Confidence Reinforcement Learning"
)
SCAL = (
    "Fruit, Pirotta, Lazaric and Ortner (2018), "
    "Efficient Bias-Span-Constrained Exploration-Exploitation in Reinforcement Learning"
)
UCB1 = (
    "Auer, Cesa-Bianchi and Fischer (2002), Finite-time Analysis of the Multiarmed Bandit Problem"
)
TUTORIAL = "Ortner (2015), Regret Bounds for Optimistic Algorithms in Multi-armed Bandits and MDPs"
