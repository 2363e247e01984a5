(** From what z3 proves of one turn of a maximiser's loop to its optimality, for any number [n] of
    states (docs/proofs.md). States are numbered by rank, so that the best is 0. *)

From Optimist Require Import Sums.

Definition mass (q : nat -> R) k := sum (seq 0 k) q.
Definition is_law n q := (forall i, (i < n)%nat -> 0 <= q i) /\ mass q n = 1.
Definition falling n (u : nat -> R) := forall i, (S i < n)%nat -> u (S i) <= u i.
Definition value n (q u : nat -> R) := mass (fun i => q i * u i) n.

Lemma mass_next q k : mass q (S k) = mass q k + q k.
Proof. apply sum_last. Qed.

Lemma mass_rises q j k : (j <= k)%nat -> (forall i, (j <= i < k)%nat -> 0 <= q i) -> mass q j <= mass q k.
Proof.
  induction 1; intros P; [lra|]. rewrite mass_next. pose proof (P m ltac:(lia)).
  assert (mass q j <= mass q m) by (apply IHle; intros; apply P; lia). lra.
Qed.

Lemma mass_minus p q k : mass (fun i => p i - q i) k = mass p k - mass q k.
Proof. apply sum_minus. Qed.

(** The second alternative serves the partial laws of NOSS. *)
Theorem summation_by_parts n q p u : falling n u ->
  (forall k, (k <= n)%nat -> mass p k <= mass q k) ->
  mass p n = mass q n \/ 0 <= u (pred n) -> value n p u <= value n q u.
Proof.
  intros U Lead End. destruct n as [|n]; [cbn; lra|]. unfold value.
  assert (Parts : forall k, (k <= n)%nat -> (mass q (S k) - mass p (S k)) * u k <=
    mass (fun i => q i * u i) (S k) - mass (fun i => p i * u i) (S k)).
  { induction k; intros K; [cbn; lra|]. rewrite !(mass_next _ (S k)).
    pose proof (IHk ltac:(lia)). pose proof (U k ltac:(lia)). pose proof (Lead (S k) ltac:(lia)). nra. }
  pose proof (Parts n (le_n _)). pose proof (Lead _ (le_n _)). cbn [pred] in End. destruct End; nra.
Qed.

Ltac minima := unfold Rmin in *; repeat destruct Rle_dec.

(** * Balls *)

Section BallLoop.
(** A successor is its rank with the centre's mass on it. [result rest passed on_best] is the mass
    on the [k] best states that the loop returns from the invariant's state. *)
Variables (k : nat) (moved : R) (result : list (nat * R) -> R -> R -> R).
Definition among_best (x : nat * R) := if fst x <? k then snd x else 0.

Fixpoint best_first (l : list (nat * R)) := match l with
  | [] => True
  | x :: rest => 0 <= snd x /\ (forall y, In y rest -> (fst x < fst y)%nat) /\ best_first rest
  end.

(** As z3 proves it in [l1_loop_keeps_its_invariant]. *)
Hypothesis turn : forall x rest passed on_best later,
  0 <= snd x -> 0 <= on_best <= passed -> ((fst x < k)%nat -> on_best = passed) ->
  0 <= later -> ((k <= fst x)%nat -> later = 0) -> passed < 1 - moved ->
  passed + snd x < 1 - moved /\
    result (x :: rest) passed on_best = result rest (passed + snd x) (on_best + among_best x) \/
  result (x :: rest) passed on_best = Rmin 1 (moved + on_best + among_best x + later).

Lemma later_nonneg l : best_first l -> 0 <= sum l among_best.
Proof.
  induction l; cbn [sum best_first]; [lra|]. intros (P & _ & B%IHl). unfold among_best at 1. destruct (_ <? _); lra.
Qed.

Lemma ball_loop_from l : best_first l -> 0 <= moved -> forall passed on_best,
  passed + sum l snd = 1 -> passed < 1 - moved -> 0 <= on_best <= passed ->
  (forall x, In x l -> (fst x < k)%nat -> on_best = passed) ->
  result l passed on_best = Rmin 1 (moved + on_best + sum l among_best).
Proof.
  induction l as [|x rest IH]; cbn [sum best_first]; intros B M passed on_best Total Short O All; [lra|].
  destruct B as (P & Before & B).
  assert (None : (k <= fst x)%nat -> sum rest among_best = 0).
  { intros K. rewrite (sum_ext _ _ (fun _ => 0)), sum_const; [lra|].
    intros y Y%Before. unfold among_best. destruct (Nat.ltb_spec (fst y) k); [lia | easy]. }
  destruct (turn x rest passed on_best _ P O (All x (in_eq _ _)) (later_nonneg _ B) None Short) as [[Goes ->]| ->].
  - rewrite IH; auto; [f_equal; lra | lra | unfold among_best; destruct (_ <? _); lra |].
    intros y Y%Before K. rewrite (All x); [|now left | lia].
    unfold among_best. destruct (Nat.ltb_spec (fst x) k); [easy | lia].
  - f_equal; lra.
Qed.

Theorem ball_loop l : best_first l -> sum l snd = 1 -> 0 <= moved < 1 ->
  result l 0 0 = Rmin 1 (moved + sum l among_best).
Proof. intros B T M. rewrite ball_loop_from; auto; try lra. f_equal; lra. Qed.
End BallLoop.

Definition in_ball n centre radius q := is_law n q /\ mass (fun i => Rabs (q i - centre i)) n <= radius.

Lemma ball_bounds_mass n c radius p k : is_law n c -> in_ball n c radius p -> (k <= n)%nat ->
  mass p k <= Rmin 1 (radius / 2 + mass c k).
Proof.
  intros [_ C] [[P One] Near] K. apply Rmin_glb; [rewrite <- One; apply mass_rises; auto; intros; apply P; lia|].
  set (d i := p i - c i). assert (A : forall i, - Rabs (d i) <= d i <= Rabs (d i)) by (intros; apply abs_le; lra).
  assert (H : mass (fun i => Rabs (d i) + d i) k <= mass (fun i => Rabs (d i) + d i) n)
    by (apply mass_rises; auto; intros i _; specialize (A i); lra).
  assert (mass d k <= mass (fun i => Rabs (d i)) k) by (apply range_le; intros; apply A).
  pose proof (mass_minus p c k). pose proof (mass_minus p c n).
  unfold mass in *. rewrite !sum_plus in H. unfold d in *. lra.
Qed.

Theorem ball_maximum n c radius q u : is_law n c -> 0 <= radius -> falling n u ->
  (forall k, (1 <= k <= n)%nat -> mass q k = Rmin 1 (radius / 2 + mass c k)) ->
  in_ball n c radius q /\ forall p, in_ball n c radius p -> value n p u <= value n q u.
Proof.
  intros Law Rad U Q. pose proof Law as [C One]. destruct n as [|n]; [cbn in One; lra|].
  assert (Total : mass q (S n) = 1) by (rewrite Q by lia; minima; lra).
  assert (Best : 0 <= q O - c O <= radius / 2).
  { assert (H : mass c 1 <= mass c (S n)) by (apply mass_rises; [lia | intros; apply C; lia]).
    rewrite One in H. pose proof (Q 1%nat ltac:(lia)). cbn in *. minima; lra. }
  assert (Others : forall i, (S i <= n)%nat -> 0 <= q (S i) <= c (S i)).
  { intros i I. pose proof (Q (S (S i)) ltac:(lia)) as H. rewrite !(mass_next _ (S i)), Q in H by lia.
    pose proof (C (S i) ltac:(lia)). minima; lra. }
  assert (Distance : forall k, (k <= n)%nat ->
    mass (fun i => Rabs (q i - c i)) (S k) = 2 * (q O - c O) + mass c (S k) - mass q (S k)).
  { induction k; intros K; [cbn; rewrite Rabs_right; lra|].
    rewrite !(mass_next _ (S k)), IHk by lia. pose proof (Others k K). rewrite Rabs_left1; lra. }
  split; [split; [split; [|easy] | rewrite Distance by lia; lra]|].
  - intros [|i] I; [pose proof (C O I); lra | apply Others; lia].
  - intros p P. apply summation_by_parts; [easy | | left; destruct P as [[_ ->] _]; lra].
    intros [|k] K; [cbn; lra|]. rewrite Q by lia. now apply (ball_bounds_mass (S n)).
Qed.

(** * Boxes *)

Section BoxLoop.
(** [room i] is high - low at rank i. [result rank spare] is what the second loop, and the code after
    it, add to the [k] best states from the invariant's state. *)
Variables (n k : nat) (room : nat -> R) (result : nat -> R -> R).
Hypothesis room_nonneg : forall i, 0 <= room i.
Let between i j := mass room j - mass room i.

(** As z3 proves it in [box_loop_keeps_its_invariant]: a turn fills all the room up to some later
    rank, or the kernel returns. *)
Hypothesis turn : forall rank spare, (rank <= n)%nat -> 0 <= spare ->
  (exists next, (rank < next <= n)%nat /\ between rank next <= spare /\ result rank spare =
     between (min k rank) (min k next) + result next (spare - between rank next)) \/
  result rank spare = Rmin spare (between (min k rank) k).

Theorem box_loop spare : 0 <= spare -> result O spare = Rmin spare (mass room k).
Proof.
  assert (From : forall left rank spare, (n - rank < left)%nat -> (rank <= n)%nat -> 0 <= spare ->
    result rank spare = Rmin spare (between (min k rank) k)).
  { clear spare. induction left as [|left IH]; intros rank spare L N P; [lia|].
    destruct (turn rank spare N P) as [(next & Next & Fits & ->)|]; [|easy].
    rewrite IH by (lia || lra). unfold between in *.
    assert (Rises : forall i j, (i <= j)%nat -> mass room i <= mass room j) by (intros; now apply mass_rises).
    pose proof (Rises rank next ltac:(lia)).
    destruct (Nat.min_spec k rank) as [[? ->]|[? ->]], (Nat.min_spec k next) as [[? ->]|[? ->]];
      try lia; try pose proof (Rises k next ltac:(lia)); minima; lra. }
  intros P. rewrite (From (S n)), Nat.min_0_r by (lia || lra). unfold between. f_equal. cbn. lra.
Qed.
End BoxLoop.

Definition in_box n (low high q : nat -> R) := (forall i, (i < n)%nat -> low i <= q i <= high i) /\ mass q n = 1.

Theorem box_maximum n low high q u : (forall i, (i < n)%nat -> low i <= high i) ->
  mass low n <= 1 <= mass high n -> falling n u ->
  (forall k, (1 <= k <= n)%nat -> mass q k = mass low k + Rmin (1 - mass low n) (mass high k - mass low k)) ->
  in_box n low high q /\ forall p, in_box n low high p -> value n p u <= value n q u.
Proof.
  intros Ordered Fits U Given.
  assert (Q : forall k, (k <= n)%nat -> mass q k = mass low k + Rmin (1 - mass low n) (mass high k - mass low k)).
  { intros [|k] K; [|apply Given; lia]. change (0 = 0 + Rmin (1 - mass low n) (0 - 0)). minima; lra. }
  clear Given. assert (Total : mass q n = 1) by (rewrite Q by lia; minima; lra).
  split; [split; [|easy]|].
  - intros i I. pose proof (Q (S i) I) as H. rewrite !mass_next, Q in H by lia.
    pose proof (Ordered i I). minima; lra.
  - intros p [P One]. apply summation_by_parts; [easy | | left; lra]. intros k K. rewrite Q by easy.
    assert (mass p k <= mass high k) by (apply range_le; intros; apply P; lia).
    assert (Rest : mass (fun i => p i - low i) k <= mass (fun i => p i - low i) n)
      by (apply mass_rises; auto; intros i I; specialize (P i ltac:(lia)); lra).
    rewrite !mass_minus in Rest. minima; lra.
Qed.
