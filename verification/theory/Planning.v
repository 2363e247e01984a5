(** The stopping test gives a good plan, and some values meet it after every history. *)

From Optimist Require Export Ucrl2.

Section Iteration.
Context {M : model} (allowed : nat -> R -> (nat -> R) -> Prop) (eta : R).
Hypothesis eta_range : 0 < eta <= 1.
Hypothesis allowed_valid : forall s r q, allowed s r q -> 0 <= r <= 1 /\ distribution q.
Hypothesis reaches : forall s y, (s < states)%nat -> (y < states)%nat -> exists r q, allowed s r q /\ eta <= q y.

Definition score u s x := exists r q, allowed s r q /\ x = r + dot q u.
Definition backup u s := epsilon (inhabits 0) (is_lub (score u s)).

Lemma backup_lub u s : (s < states)%nat -> is_lub (score u s) (backup u s).
Proof.
  intros V. unfold backup. apply epsilon_spec. destruct (completeness (score u s)) as [x X]; eauto.
  - exists (1 + greatest u). intros x (r & q & [R Q]%allowed_valid & ->).
    pose proof (dot_at_most q u _ Q (argmax_greatest u states)). unfold greatest. lra.
  - destruct (reaches s s V V) as (r & q & ? & _). now exists (r + dot q u), r, q.
Qed.

Lemma backup_above u s r q : (s < states)%nat -> allowed s r q -> r + dot q u <= backup u s.
Proof. intros V A. apply (backup_lub u s V). now exists r, q. Qed.

Lemma backup_below u s c : (s < states)%nat -> (forall r q, allowed s r q -> r + dot q u <= c) -> backup u s <= c.
Proof. intros V H. apply (backup_lub u s V). intros x (r & q & A & ->). auto. Qed.

Lemma backup_monotone u v c s : (s < states)%nat -> (forall x, (x < states)%nat -> u x <= v x + c) ->
  backup u s <= backup v s + c.
Proof.
  intros V H. apply backup_below; auto. intros r q A. pose proof (backup_above v s r q V A).
  destruct (allowed_valid _ _ _ A) as [_ Q]. apply (dot_le q _ _ Q) in H. rewrite dot_shift in H by auto. lra.
Qed.

Lemma backup_range u low s : (s < states)%nat -> (forall x, (x < states)%nat -> low <= u x) ->
  low + eta * (greatest u - low) <= backup u s <= 1 + greatest u.
Proof.
  intros V Low. pose proof (argmax_valid u _ states_pos) as Y. unfold greatest. split.
  - destruct (reaches s _ V Y) as (r & q & A & E). pose proof (backup_above u s r q V A).
    destruct (allowed_valid _ _ _ A) as [R Q]. pose proof (dot_shift q u (- low) Q). pose proof (Low _ Y).
    assert (q (argmax u states) * (u (argmax u states) + - low) <= dot q (fun x => u x + - low)); [|nra].
    apply (sum_member _ (fun x => q x * (u x + - low))); [|now apply in_range].
    intros x X%in_range. specialize (Low x X). apply Rmult_le_pos; [now apply Q | lra].
  - apply backup_below; auto. intros r q [R Q]%allowed_valid.
    pose proof (dot_at_most q u _ Q (argmax_greatest u states)). lra.
Qed.

(** Discounting makes the iteration converge, whatever the periods. *)
Fixpoint iterate (gamma : R) (n : nat) : nat -> R :=
  match n with O => fun _ => 0 | S n => backup (fun x => gamma * iterate gamma n x) end.

Lemma iterate_span gamma n : 0 <= gamma <= 1 ->
  exists low, forall s, (s < states)%nat -> low <= iterate gamma n s <= low + / eta.
Proof.
  intros G. assert (0 < / eta) by positive. induction n as [|n [low IH]]; [exists 0; simpl; intros; lra|].
  set (u x := gamma * iterate gamma n x). exists (gamma * low + eta * (greatest u - gamma * low)). intros s V.
  assert (U : forall x, (x < states)%nat -> gamma * low <= u x <= gamma * low + / eta).
  { intros x X%IH. unfold u. nra. }
  pose proof (backup_range u (gamma * low) s V (fun x X => proj1 (U x X))).
  specialize (U _ (argmax_valid u _ states_pos)). fold (greatest u) in U. simpl. fold u.
  assert (eta * / eta = 1) by (field; lra). nra.
Qed.

Lemma iterate_change gamma n : 0 <= gamma <= 1 -> forall s, (s < states)%nat ->
  iterate gamma n s <= iterate gamma (S n) s + 0 /\ iterate gamma (S n) s <= iterate gamma n s + gamma ^ n.
Proof.
  intros G. induction n; intros s V.
  - pose proof (backup_range (fun _ => gamma * 0) 0 s V ltac:(intros; lra)) as B. unfold greatest in B. simpl. lra.
  - split; apply backup_monotone; auto; intros x X%IHn; fold iterate; simpl in *; nra.
Qed.

Lemma test_can_be_met eps : 0 < eps <= 1 -> exists u, forall s s', (s < states)%nat -> (s' < states)%nat ->
  (backup u s - u s) - (backup u s' - u s') <= eps / 2.
Proof.
  intros E. set (gamma := 1 - eps * eta / 4). assert (G : 0 <= gamma < 1) by (unfold gamma; nra).
  destruct (pow_lt_1_zero gamma ltac:(rewrite Rabs_pos_eq; lra) (eps / 4) ltac:(lra)) as [n Small].
  specialize (Small n (le_n n)). apply Rlt_le, abs_le in Small.
  destruct (iterate_span gamma n ltac:(lra)) as [low Span]. exists (fun x => gamma * iterate gamma n x).
  intros s s' V V'. pose proof (iterate_change gamma n ltac:(lra)) as Change.
  pose proof (Change s V). pose proof (Change s' V'). pose proof (Span s V). pose proof (Span s' V'). simpl in *.
  assert ((1 - gamma) * (iterate gamma n s - iterate gamma n s') <= (1 - gamma) * / eta) by (apply Rmult_le_compat_l; lra).
  assert ((1 - gamma) * / eta = eps / 4) by (unfold gamma; field; lra). lra.
Qed.
End Iteration.

Section Planning.
Context {M : model} (rad : radii) (delta : R).
Hypotheses (known_radii : rad = jaksch \/ rad = tutorial) (delta_range : 0 < delta < 1).

Lemma plausible_wider h s a r q : plausible rad delta 1 h s a r q -> plausible rad delta 1.01 h s a r q.
Proof.
  intros (R & Q & Near). repeat (split; [assumption|]). intros [A B]%Near.
  pose proof (Rabs_pos (r - mean (empirical h s a) reward)).
  assert (0 <= distance q (transition (empirical h s a))) by (apply sum_nonneg; intros; apply Rabs_pos). lra.
Qed.

(** The planner's own form of the test, where [Lu] is the backed-up values. *)
Theorem stopping_test_suffices h u pi Lu tie :
  (forall s a r q, (s < states)%nat -> available s a -> plausible rad delta 1 h s a r q -> r + dot q u <= Lu s) ->
  (forall s, (s < states)%nat -> available s (pi s) /\
     exists r q, plausible rad delta 1 h s (pi s) r q /\ Lu s - tie <= r + dot q u) ->
  (forall s s', (s < states)%nat -> (s' < states)%nat -> (Lu s - u s) - (Lu s' - u s') + tie < precision (time h)) ->
  good_plan rad delta h (Build_plan u pi).
Proof.
  intros Above Greedy Test. destruct (precision_range h 0 0) as [Eps _].
  set (gains s := Lu s - u s). exists (greatest gains - precision (time h)).
  intros s V. cbn [values policy]. pose proof (argmax_greatest gains _ _ V).
  specialize (Test _ s (argmax_valid gains _ states_pos) V). unfold greatest, gains in *. split.
  - intros a r q A P. specialize (Above s a r q V A P). lra.
  - destruct (Greedy s V) as (A & r & q & P%plausible_wider & E). split; [auto|]. exists r, q. split; [auto | lra].
Qed.

Lemma empirical_range h s a f : valid_history h -> (0 < visits h s a)%nat ->
  forall low high, (forall o, valid o -> low <= f o <= high) -> low <= mean (empirical h s a) f <= high.
Proof.
  intros Valid N%lt_0_INR low high F. rewrite mean_empirical, Rmult_comm.
  split; [apply le_div | apply div_le]; auto; rewrite Rmult_comm; unfold visits; rewrite <- sum_const;
    apply sum_le; intros x [X%Valid _]%filter_In; now apply F.
Qed.

Lemma empirical_distribution h s a : valid_history h -> (0 < visits h s a)%nat ->
  distribution (transition (empirical h s a)).
Proof.
  intros Valid N. split.
  - intros x _. apply (empirical_range h s a _ Valid N 0 1). intros. destruct (_ =? _); lra.
  - transitivity (dot (transition (empirical h s a)) (fun _ => 1)); [apply sum_ext; intros; lra|].
    rewrite dot_transition; [apply Rle_antisym; apply (empirical_range h s a _ Valid N 1 1); intros; lra|].
    intros e (x & <- & [X%Valid _]%filter_In)%in_map_iff. apply X.
Qed.

Lemma move_towards p y eta : distribution p -> (y < states)%nat -> 0 <= eta <= 1 ->
  exists q, distribution q /\ eta <= q y /\ distance q p <= 2 * eta.
Proof.
  intros [P T] Y E. exists (fun x => (1 - eta) * p x + (if y =? x then 1 else 0) * eta). repeat split.
  - intros x X%P. destruct (y =? x); nra.
  - rewrite sum_plus, sum_scale, T, sum_point by auto. lra.
  - rewrite Nat.eqb_refl. specialize (P y Y). nra.
  - apply Rle_trans with (sum (seq 0 states) (fun x => eta * p x + (if y =? x then 1 else 0) * eta)).
    + apply range_le. intros x X%P. apply abs_le. destruct (y =? x); nra.
    + rewrite sum_plus, sum_scale, T, sum_point by auto. lra.
Qed.

Lemma balls_reach h s a y : valid_history h -> (y < states)%nat ->
  exists r q, plausible rad delta 1 h s a r q /\ / time h <= q y.
Proof.
  intros Valid Y. pose proof (time_ge_1 h) as T. assert (0 < / time h) by positive.
  assert (I : / time h * time h = 1) by (field; lra). assert (E : 0 <= / time h <= 1) by nra.
  destruct (Nat.eq_0_gt_0_cases (visits h s a)) as [Z|N].
  - destruct (move_towards _ y _ (outcomes_distribution s a) Y E) as (q & Q & Mass & _).
    exists 0, q. split; [|auto]. split; [lra|]. split; [auto | lia].
  - destruct (move_towards _ y _ (empirical_distribution h s a Valid N) Y E) as (q & Q & Mass & Near).
    exists (mean (empirical h s a) reward), q. split; [|auto].
    split; [apply empirical_range; auto; intros o V; apply V|]. split; [auto|]. intros _.
    destruct (radii_form rad delta known_radii delta_range) as (c & C & Form). unfold radius in Form.
    apply INR_ge_1 in N. rewrite Form, !Rmult_1_l by auto. cbn [fst snd].
    split; [rewrite Rminus_diag_eq, Rabs_R0 by easy; apply sqrt_pos|].
    eapply Rle_trans; [apply Near|]. apply le_sqrt, le_div; try lra.
    destruct (logs_positive delta delta_range _ T) as [L _], sizes as [S1 _]. pose proof (visits_before_time h s a).
    assert (/ time h * INR (visits h s a) <= 1) by nra. assert (3 <= c * INR states) by nra.
    apply Rle_trans with 4; nra.
Qed.

Lemma good_plan_exists h : valid_history h -> exists p, good_plan rad delta h p.
Proof.
  intros Valid. set (allowed s r q := exists a, available s a /\ plausible rad delta 1 h s a r q).
  pose proof (time_ge_1 h). destruct (precision_range h 0 0) as [Eps _].
  assert (Eta : 0 < / time h <= 1) by (split; [positive | rewrite <- Rinv_1; apply Rinv_le_contravar; lra]).
  assert (Ok : forall s r q, allowed s r q -> 0 <= r <= 1 /\ distribution q) by (now intros s r q (a & _ & ? & ? & _)).
  assert (Reaches : forall s y, (s < states)%nat -> (y < states)%nat -> exists r q, allowed s r q /\ / time h <= q y).
  { intros s y [a A]%some_available Y. destruct (balls_reach h s a y Valid Y) as (r & q & ? & ?).
    exists r, q. split; [now exists a | auto]. }
  destruct (test_can_be_met allowed _ Eta Ok Reaches _ Eps) as [u Test]. set (tie := precision (time h) / 4).
  destruct (choice (fun s a => (s < states)%nat -> available s a /\
    exists r q, plausible rad delta 1 h s a r q /\ backup allowed u s - tie <= r + dot q u)) as [pi Greedy].
  - intros s. destruct (classic (s < states)%nat) as [V|]; [|now exists O]. apply NNPP. intros None.
    enough (backup allowed u s <= backup allowed u s - tie) by (unfold tie in *; lra).
    eapply backup_below; eauto. intros r q (a & A & P). apply Rnot_lt_le. intros L%Rlt_le. apply None. eauto 7.
  - exists (Build_plan u pi). apply (stopping_test_suffices h u pi (backup allowed u) tie); auto.
    + intros s a r q V A P. eapply backup_above; eauto. now exists a.
    + intros s s' V V'. specialize (Test s s' V V'). unfold tie. lra.
Qed.
End Planning.

Lemma good_planners_exist : ucrl2_exists_claim.
Proof.
  intros M rad delta Known Delta. apply (choice (fun h p => valid_history h -> good_plan rad delta h p)). intros h.
  destruct (classic (valid_history h)) as [V|]; [|now exists (Build_plan (fun _ => 0) (fun _ => O))].
  destruct (good_plan_exists rad delta Known Delta h V). eauto.
Qed.
