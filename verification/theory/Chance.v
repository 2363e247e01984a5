(** Ville's inequality and the union bound, by induction on the horizon. *)

From Optimist Require Export Sums.

Lemma throughout_impl (P Q : history -> Prop) h :
  (forall k, P k -> Q k) -> throughout P h -> throughout Q h.
Proof. induction h; simpl; intuition. Qed.

Lemma throughout_and (P Q : history -> Prop) h :
  throughout P h -> throughout Q h -> throughout (fun k => P k /\ Q k) h.
Proof. induction h; simpl; intuition. Qed.

Lemma throughout_earlier h : forall T, INR (length h) <= T -> throughout (fun k => time k <= T) h.
Proof.
  induction h; [easy|]. cbn [length throughout]. rewrite S_INR. split; [auto | apply IHh; lra].
Qed.

Section Chance.
Context {M : model} (play : learner).
Implicit Types (event cause : history -> Prop).

(** The learner chose every action, and every outcome is one that a model could give. *)
Inductive played : history -> Prop :=
| played_nil : played []
| played_step h o : played h -> valid o -> played (extend play h o).

Lemma played_state h : played h -> (state h < states)%nat.
Proof. destruct 1 as [|h o _ V]; [apply first_state_valid | apply V]. Qed.

Lemma played_valid h x : played h -> In x h -> valid (result x).
Proof. induction 1; simpl; [tauto|]. intros [<-|]; auto. Qed.

Lemma chance_range event n : forall h, 0 <= chance_from play event n h <= 1.
Proof.
  induction n; intros h; simpl; destruct excluded_middle_informative; try lra.
  split; [apply mean_at_least | apply mean_at_most]; intros; apply IHn.
Qed.

Lemma chance_certain event n h : event h -> chance_from play event n h = 1.
Proof. destruct n; simpl; destruct excluded_middle_informative; tauto. Qed.

Theorem ville event (wealth : history -> R) :
  (forall h, 0 <= wealth h) -> (forall h, event h -> 1 <= wealth h) ->
  (forall h, mean (coming play h) (fun o => wealth (extend play h o)) <= wealth h) ->
  forall n h, chance_from play event n h <= wealth h.
Proof.
  intros P E W. induction n; intros h; simpl; destruct excluded_middle_informative; auto.
  eapply Rle_trans; [|apply W]. apply mean_le. auto.
Qed.

(** An event that cannot happen before its cause is no likelier than the cause. *)
Lemma chance_le event cause n :
  (forall h, played h -> (length h <= n)%nat -> throughout (fun k => ~ cause k) h -> event h -> cause h) ->
  chance play event n <= chance play cause n.
Proof.
  intros H.
  enough (G : forall m h, played h -> (length h + m <= n)%nat -> throughout (fun k => ~ cause k) h ->
    chance_from play event m h <= chance_from play cause m h) by (apply G; simpl; auto using played).
  induction m; intros h P L T; (destruct (classic (cause h)) as [C|C];
    [rewrite (chance_certain cause) by auto; apply chance_range|]);
    assert (~ event h) by (intro; apply C, H; auto; lia);
    simpl; repeat destruct excluded_middle_informative; try tauto; [lra|].
  apply mean_le. intros. apply IHm; simpl; auto using played. lia.
Qed.

Lemma chance_impl event cause n :
  (forall h, played h -> event h -> cause h) -> chance play event n <= chance play cause n.
Proof. intros. apply chance_le. auto. Qed.

Theorem union_bound {X} (l : list X) (events : X -> history -> Prop) n :
  chance play (fun h => exists i, In i l /\ events i h) n <= sum l (fun i => chance play (events i) n).
Proof.
  unfold chance. generalize (@nil step).
  induction n; intros h; cbn [chance_from] in *;
    (destruct excluded_middle_informative as [(i & I & E)|N]).
  - rewrite <- (chance_certain (events i) 0 h E) at 1.
    apply (sum_member l (fun i => chance_from play (events i) 0 h)); auto. intros. apply chance_range.
  - apply sum_nonneg. intros. destruct excluded_middle_informative; lra.
  - rewrite <- (chance_certain (events i) (S n) h E) at 1.
    apply (sum_member l (fun i => chance_from play (events i) (S n) h)); auto. intros. apply chance_range.
  - eapply Rle_trans; [apply mean_le; intros; apply IHn|]. rewrite mean_sum. apply sum_le.
    intros i I. destruct excluded_middle_informative; [exfalso; eauto | apply Rle_refl].
Qed.

Lemma chance_or event cause n a b : chance play event n <= a -> chance play cause n <= b ->
  chance play (fun h => event h \/ cause h) n <= a + b.
Proof.
  intros. pose proof (union_bound [event; cause] (fun e => e) n) as U. simpl sum in U.
  eapply Rle_trans; [|eapply Rle_trans; [apply U | lra]].
  apply chance_impl. intros h _ [E|E]; [exists event | exists cause]; simpl; auto.
Qed.

Lemma chance_some_pair (events : nat -> nat -> history -> Prop) n d :
  (forall s a, chance play (events s a) n <= d / (INR states * INR actions)) ->
  chance play (fun h => exists s a, (s < states)%nat /\ (a < actions)%nat /\ events s a h) n <= d.
Proof.
  intros H. pose proof sizes. set (pairs := list_prod (seq 0 states) (seq 0 actions)).
  eapply Rle_trans; [|eapply Rle_trans; [apply (union_bound pairs (fun p => events (fst p) (snd p)) n)|]].
  - apply chance_impl. intros h _ (s & a & ? & ? & ?). exists (s, a).
    split; [apply in_prod; now apply in_range | auto].
  - eapply Rle_trans; [apply sum_le; intros; apply H|]. unfold pairs.
    rewrite sum_const, prod_length, !seq_length, mult_INR. right. field. lra.
Qed.
End Chance.
