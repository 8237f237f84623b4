(** What "relevance is dealt at random" means: the mean over all ways to deal the catalogue's
    values of p(rel|i) to its items. *)
From Coq Require Import FunctionalExtensionality.
From Crowdpop Require Export Rankers.

Fixpoint insertions (x : nat) (l : list nat) : list (list nat) :=
  (x :: l) :: match l with [] => [] | y :: rest => map (cons y) (insertions x rest) end.

Fixpoint arrangements (l : list nat) : list (list nat) :=
  match l with [] => [[]] | x :: rest => flat_map (insertions x) (arrangements rest) end.

(** Every permutation of [l], once. *)
Definition permutations (l : list nat) := nodup (list_eq_dec Nat.eq_dec) (arrangements l).

(** A deal lists the receivers: its k-th id gets the p(rel|i) of the k-th giver. *)
Fixpoint giver (receivers givers : list nat) (x : nat) : nat :=
  match receivers, givers with
  | r :: receivers, g :: givers => if Nat.eq_dec r x then g else giver receivers givers x
  | _, _ => O
  end.

Definition with_items {item} (C : catalogue item) (at_id : nat -> item) : catalogue item :=
  {| size := size C; inhabited := inhabited C; item_at := at_id |}.

(** [mix i j] is item j with the p(rel|i) of item i. *)
Definition dealt {item} (mix : item -> item -> item) (C : catalogue item) (deal : list nat) :=
  with_items C (fun x => mix (C (giver deal (ids C) x)) (C x)).

Definition mean_over_deals {item} (C : catalogue item) (value : list nat -> R) : R :=
  expect (uniform (permutations (ids C))) value.

(** [P] holds of every item that a deal can make. *)
Definition every_dealt_item {item} mix (C : catalogue item) (P : item -> Prop) : Prop :=
  every_pair C (fun i j => P (mix i j)).

(** [P] holds of every two such items, where one receiver has one giver. *)
Definition every_dealt_pair {item} mix (C : catalogue item) (P : item -> item -> Prop) : Prop :=
  forall a, In a (ids C) -> forall x, In x (ids C) ->
  forall b, In b (ids C) -> forall y, In y (ids C) ->
  (x = y -> a = b) -> P (mix (C a) (C x)) (mix (C b) (C y)).

(** A ranker sees the catalogue as dealt. An arbitrary order may be another in each deal. *)
Notation dealt_ranker item := (list nat -> catalogue item -> ranker).

Definition by_score {item} (score : item -> R) : dealt_ranker item :=
  fun _ D => ties_at_random D score.

Notation at_random := (by_score no_score).

Definition in_orders {item} (order : list nat -> list nat) : dealt_ranker item :=
  fun deal _ => in_order (order deal).

(** METRIC(RANKER), when relevance is dealt at random. *)
Definition dealt_expected {item} mix (C : catalogue item) t metric (shows : dealt_ranker item) :=
  mean_over_deals C (fun deal => let D := dealt mix C deal in expected D t metric (shows deal D)).

Lemma in_permutations l m : In m (permutations l) <-> Permutation l m.
Proof.
  unfold permutations; rewrite nodup_In. revert m; induction l as [|x l IH]; intros m; simpl.
  - split; [now intros [<-|[]]|]. intros ->%Permutation_nil; auto.
  - rewrite in_flat_map; split.
    + intros (n & ->%IH & M). clear IH; revert m M.
      induction n as [|y n IHn]; simpl; intros m [<-|M]; try easy.
      apply in_map_iff in M as (k & <- & K%IHn). rewrite perm_swap; auto.
    + intros P. destruct (in_split x m) as (a & b & ->); [rewrite <- P; now left|].
      exists (a ++ b); split; [eapply IH, Permutation_cons_app_inv, P|].
      clear; induction a; [destruct b; now left|]. right; now apply (in_map (cons a)).
Qed.

Lemma deals_distribution l : distribution (uniform (permutations l)) (Permutation l).
Proof.
  eapply distribution_weaken; [apply uniform_distribution|apply in_permutations].
  intros E. pose proof (proj2 (in_permutations l l) (Permutation_refl l)) as I. now rewrite E in I.
Qed.

Lemma giver_in_ids {item} (C : catalogue item) deal x : In (giver deal (ids C) x) (ids C).
Proof.
  assert (Zero : In O (ids C)) by (apply in_seq; pose proof (inhabited C); lia).
  generalize (incl_refl (ids C)). generalize (ids C) at 1 3.
  induction deal as [|r deal IH]; intros [|g l] I; simpl; auto.
  destruct Nat.eq_dec; eauto with datatypes.
Qed.

(** * Two items may change places in all deals *)

Definition swap (x z y : nat) : nat :=
  if Nat.eq_dec y x then z else if Nat.eq_dec y z then x else y.

Lemma swap_twice x z y : swap x z (swap x z y) = y.
Proof. unfold swap; repeat destruct Nat.eq_dec; congruence. Qed.

Lemma swap_first x z : swap x z x = z.
Proof. unfold swap; now destruct Nat.eq_dec. Qed.

Lemma swap_second x z : swap x z z = x.
Proof. unfold swap; repeat destruct Nat.eq_dec; congruence. Qed.

Lemma swap_in x z l y : In x l -> In z l -> In y l -> In (swap x z y) l.
Proof. unfold swap; now repeat destruct Nat.eq_dec. Qed.

Lemma involution_permutes {A} (g : A -> A) l :
  (forall a, g (g a) = a) -> NoDup l -> (forall a, In a l -> In (g a) l) -> Permutation l (map g l).
Proof.
  intros Twice N Closed. apply NoDup_Permutation_bis; [easy|now rewrite map_length|].
  intros a I; rewrite <- (Twice a); auto using in_map.
Qed.

Lemma swap_permutes x z l : NoDup l -> In x l -> In z l -> Permutation l (map (swap x z) l).
Proof. auto using involution_permutes, swap_twice, swap_in. Qed.

Lemma giver_swap x z deal : forall l y, giver (map (swap x z) deal) l y = giver deal l (swap x z y).
Proof.
  induction deal as [|r deal IH]; intros [|g l] y; simpl; try easy. rewrite IH.
  pose proof (swap_twice x z r); pose proof (swap_twice x z y).
  repeat destruct Nat.eq_dec; congruence.
Qed.

Lemma deals_exchangeable {item} (C : catalogue item) x z (F : (nat -> nat) -> R) :
  In x (ids C) -> In z (ids C) ->
  mean_over_deals C (fun deal => F (giver deal (ids C)))
  = mean_over_deals C (fun deal => F (fun y => giver deal (ids C) (swap x z y))).
Proof.
  intros X Z; unfold mean_over_deals.
  rewrite (uniform_permutation _ (map (map (swap x z)) (permutations (ids C)))), uniform_map.
  - apply expect_ext; intros deal; f_equal; extensionality y; apply giver_swap.
  - apply involution_permutes; [|apply NoDup_nodup|].
    + intros l; rewrite map_map, (map_ext _ _ (swap_twice x z)); apply map_id.
    + intros l; rewrite !in_permutations; intros <-; auto using swap_permutes, ids_distinct.
Qed.
