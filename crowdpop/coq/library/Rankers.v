(** What METRIC(RANKER) means: catalogues, the items left to recommend, and rankers. *)
From Coq Require Export Sorted.
From Crowdpop Require Export Laws.

(** A catalogue has any positive number of items, whose ids are 0, 1, ..., size - 1. *)
Record catalogue (item : Type) := { size : nat; inhabited : size <> O; item_at :> nat -> item }.
Arguments size {item}.
Arguments inhabited {item}.
Arguments item_at {item}.

Definition ids {item} (C : catalogue item) : list nat := seq 0 (size C).

Definition every_item {item} (C : catalogue item) (P : item -> Prop) : Prop :=
  forall x, In x (ids C) -> P (C x).

Definition every_pair {item} (C : catalogue item) (P : item -> item -> Prop) : Prop :=
  every_item C (fun i => every_item C (P i)).

(** The law of a user's targets: the items outside that user's training data.
    Item x is in the training data with chance [t x], independently of the others. *)
Fixpoint targets (t : nat -> R) (l : list nat) : law (list nat) :=
  match l with
  | [] => certain []
  | x :: rest =>
      draw trained <- coin (t x);
      draw others <- targets t rest;
      certain (if trained then others else x :: others)
  end.

(** A ranker gives the law of the target that it shows first, and no outcome if there is none. *)
Notation ranker := (list nat -> law nat).

Definition among (T order : list nat) : list nat :=
  filter (fun x => if in_dec Nat.eq_dec x T then true else false) order.

Definition in_order (order : list nat) : ranker :=
  fun T => match among T order with [] => [] | x :: _ => certain x end.

Definition random : ranker := uniform.

Definition scores_highest (score : nat -> R) (T : list nat) (x : nat) : bool :=
  forallb (fun y => if Rle_dec (score y) (score x) then true else false) T.

Definition ties_at_random {item} (C : catalogue item) (score : item -> R) : ranker :=
  fun T => uniform (filter (scores_highest (fun x => score (C x)) T) T).

(** METRIC(RANKER): the mean of the metric at the first item shown, or 0 if none is left. *)
Definition expected {item} (C : catalogue item) (t metric : item -> R) (shows : ranker) : R :=
  expect (targets (fun x => t (C x)) (ids C)) (fun T => expect (shows T) (fun x => metric (C x))).

(** [order] lists the catalogue by falling score. Ties may fall in any way. *)
Definition sorts {item} (C : catalogue item) (score : item -> R) (order : list nat) : Prop :=
  Permutation (ids C) order /\ StronglySorted (fun x y => score (C y) <= score (C x)) order.

(** Every order sorts by this score. *)
Definition no_score {item} (_ : item) : R := 0.

(** * Targets *)

Lemma ids_inhabited {item} (C : catalogue item) : ids C <> [].
Proof. unfold ids; pose proof (inhabited C); now destruct (size C). Qed.

Lemma ids_distinct {item} (C : catalogue item) : NoDup (ids C).
Proof. apply seq_NoDup. Qed.

Lemma expect_targets t x l F :
  expect (targets t (x :: l)) F
  = t x * expect (targets t l) F + (1 - t x) * expect (targets t l) (fun T => F (x :: T)).
Proof.
  cbn [targets]; rewrite expect_bind; cbn [coin expect]; rewrite !expect_bind, Rplus_0_r.
  f_equal; f_equal; apply expect_ext; intros; apply expect_certain.
Qed.

Lemma targets_distribution t l : NoDup l -> (forall x, In x l -> 0 <= t x <= 1) ->
  distribution (targets t l) (fun T => NoDup T /\ incl T l).
Proof.
  induction 1 as [|x l New _ IH]; intros Chance; cbn [targets].
  - apply certain_distribution; split; [constructor|easy].
  - apply (bind_distribution (coin_distribution _ (Chance x (in_eq _ _)))); intros trained _.
    eapply bind_distribution; [apply IH; auto with datatypes|]. intros T [N I].
    apply certain_distribution; destruct trained; split; auto with datatypes.
    constructor; auto.
Qed.

Lemma targets_ext t u l : (forall x, In x l -> t x = u x) -> targets t l = targets u l.
Proof. induction l; intros E; cbn [targets]; now rewrite ?E, ?IHl by auto with datatypes. Qed.

Lemma expected_ext {item} (C : catalogue item) t u metric shows :
  every_item C (fun i => t i = u i) -> expected C t metric shows = expected C u metric shows.
Proof. intros E; unfold expected; now rewrite (targets_ext _ _ _ E). Qed.

Lemma in_among T order x : In x (among T order) <-> In x order /\ In x T.
Proof. unfold among; rewrite filter_In; destruct in_dec; intuition easy. Qed.

Lemma among_ext T U order :
  (forall x, In x order -> In x T <-> In x U) -> among T order = among U order.
Proof.
  intros E; apply filter_ext_in; intros x X; specialize (E x X); do 2 destruct in_dec; tauto.
Qed.

Lemma targets_permutation t l m : Permutation l m ->
  forall F, (forall T U, Permutation T U -> F T = F U) ->
  expect (targets t l) F = expect (targets t m) F.
Proof.
  induction 1 as [|x l m _ IH|x y l|l m n _ IH1 _ IH2]; intros F Same.
  - easy.
  - rewrite !expect_targets, !IH; auto.
  - rewrite !expect_targets, (expect_ext _ (fun T => F (y :: x :: T)) (fun T => F (x :: y :: T))).
    + ring.
    + intros; apply Same, perm_swap.
  - now rewrite IH1, IH2.
Qed.

(** The targets may as well be drawn in the order in which a ranker lists them. *)
Lemma targets_in_order t l order F :
  NoDup l -> Permutation l order -> (forall x, In x l -> 0 <= t x <= 1) ->
  expect (targets t l) (fun T => F (among T order)) = expect (targets t order) F.
Proof.
  intros N P Chance. rewrite (targets_permutation _ _ _ P).
  2: { intros T U Q; f_equal; apply among_ext; intros; now rewrite Q. }
  apply (Permutation_NoDup P) in N. setoid_rewrite P in Chance. clear l P. revert F.
  induction N as [|x l New N IH]; intros F; [easy|].
  assert (Rest : forall y, In y l -> 0 <= t y <= 1) by auto with datatypes.
  rewrite !expect_targets, <- (IH Rest F), <- (IH Rest (fun T => F (x :: T))).
  f_equal; f_equal; apply (expect_eq (targets_distribution t l N Rest)); intros T [_ I]; f_equal.
  - simpl; destruct in_dec as [X|]; [now apply I in X|easy].
  - unfold among at 1; cbn [filter]; destruct in_dec as [_|[]]; [|now left].
    f_equal; apply among_ext; simpl; intuition congruence.
Qed.

(** * Each kind of ranker shows a target of the highest score *)

Definition top (score : nat -> R) (T : list nat) (x : nat) : Prop :=
  In x T /\ forall y, In y T -> score y <= score x.

Definition obeys {item} (C : catalogue item) (score : item -> R) (shows : ranker) : Prop :=
  shows [] = [] /\
  forall T, T <> [] -> incl T (ids C) -> distribution (shows T) (top (fun x => score (C x)) T).

Lemma among_sorted (before : nat -> nat -> Prop) T order :
  StronglySorted before order -> StronglySorted before (among T order).
Proof.
  induction 1 as [|x l _ IH F]; simpl; [constructor|]. destruct in_dec; [|easy].
  constructor; [easy|]. eapply incl_Forall; [apply incl_filter|easy].
Qed.

Lemma in_order_obeys {item} (C : catalogue item) score order :
  sorts C score order -> obeys C score (in_order order).
Proof.
  intros [P Sorted]; unfold in_order; split.
  - clear; induction order; auto.
  - intros T N I. apply (among_sorted _ T) in Sorted.
    assert (Same : forall x, In x T <-> In x (among T order)).
    { intros x; rewrite in_among, <- P; intuition. }
    destruct Sorted as [|x rest _ F].
    + destruct T as [|x]; [easy|]. destruct (proj1 (Same x)); now left.
    + apply certain_distribution; split; [apply Same; now left|]. rewrite Forall_forall in F.
      intros y [<-|Y]%Same; auto using Rle_refl.
Qed.

Lemma any_order_sorts {item} (C : catalogue item) order :
  Permutation (ids C) order -> sorts C no_score order.
Proof.
  split; [easy|]. clear; induction order; constructor; [easy|].
  apply Forall_forall; intros; apply Rle_refl.
Qed.

Lemma random_obeys {item} (C : catalogue item) : obeys C no_score random.
Proof.
  split; [easy|]. intros T N _. apply (distribution_weaken (uniform_distribution T N)).
  split; [easy|]. intros; apply Rle_refl.
Qed.

Lemma scores_highest_spec score T x :
  scores_highest score T x = true <-> forall y, In y T -> score y <= score x.
Proof.
  unfold scores_highest; rewrite forallb_forall.
  split; intros H y Y; specialize (H y Y); now destruct Rle_dec.
Qed.

Lemma top_exists score T : T <> [] -> exists x, top score T x.
Proof.
  induction T as [|x [|y T] IH]; [easy| |]; intros _.
  - exists x; split; [now left|]. intros y [<-|[]]; lra.
  - destruct IH as (z & Z & Top); [easy|]. destruct (Rle_dec (score x) (score z)).
    + exists z; split; [now right|]. intros w [<-|W]; auto.
    + exists x; split; [now left|]. intros w [<-|W%Top]; lra.
Qed.

Lemma ties_distribution score T : T <> [] ->
  distribution (uniform (filter (scores_highest score T) T)) (top score T).
Proof.
  intros N. assert (Same : forall x, In x (filter (scores_highest score T) T) <-> top score T x).
  { intros x; now rewrite filter_In, scores_highest_spec. }
  eapply distribution_weaken; [apply uniform_distribution|apply Same].
  destruct (top_exists score T N) as [x X%Same]. intros E; now rewrite E in X.
Qed.

Lemma ties_at_random_obeys {item} (C : catalogue item) score :
  obeys C score (ties_at_random C score).
Proof. split; [easy|]. intros T N _; now apply ties_distribution. Qed.

Lemma random_is_all_ties {item} (C : catalogue item) T : random T = ties_at_random C no_score T.
Proof.
  unfold random, ties_at_random; f_equal. generalize T at 2; intros U.
  induction T as [|x T IH]; [easy|]. simpl; rewrite <- IH.
  now rewrite (proj2 (scores_highest_spec _ _ _)) by (intros; apply Rle_refl).
Qed.
