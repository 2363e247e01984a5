(** The claims of Statement.v hold. *)

From Optimist Require Export Statement.
From Optimist Require Ucrl2 Ucb Planning.

Theorem ucrl2_regret : ucrl2_claim.
Proof. exact Ucrl2.ucrl2_with_good_plans. Qed.

Theorem ucrl2_certified_regret : ucrl2_certified_claim.
Proof. exact Ucrl2.ucrl2_certified. Qed.

Theorem ucb_regret : ucb_claim.
Proof. exact Ucb.ucb_with_good_choices. Qed.

Theorem ucrl2_exists : ucrl2_exists_claim.
Proof. exact Planning.good_planners_exist. Qed.

Theorem ucb_exists : ucb_exists_claim.
Proof. exact Ucb.ucb_choices_exist. Qed.
