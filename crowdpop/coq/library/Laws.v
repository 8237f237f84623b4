(** Finite probability: a law is a list of weighted outcomes. *)
From Coq Require Export Reals Lra Lia List Permutation Bool.
Export ListNotations.
Open Scope R_scope.

Definition law (A : Type) := list (R * A).

Fixpoint expect {A} (L : law A) (f : A -> R) : R :=
  match L with
  | [] => 0
  | (weight, a) :: rest => weight * f a + expect rest f
  end.

Definition chance {A} (L : law A) (event : A -> bool) : R :=
  expect L (fun a => if event a then 1 else 0).

Definition certain {A} (a : A) : law A := [(1, a)].
Definition coin (p : R) : law bool := [(p, true); (1 - p, false)].
Definition weighted {A} (weight : R) (l : list A) : law A := map (pair weight) l.
Definition uniform {A} (l : list A) : law A := weighted (/ INR (length l)) l.

Fixpoint scaled {A} (factor : R) (L : law A) : law A :=
  match L with
  | [] => []
  | (weight, a) :: rest => (factor * weight, a) :: scaled factor rest
  end.

(** Draw from [L], then from the law that [next] gives for the result. *)
Fixpoint bind {A B} (L : law A) (next : A -> law B) : law B :=
  match L with
  | [] => []
  | (weight, a) :: rest => scaled weight (next a) ++ bind rest next
  end.

Notation "'draw' a <- L ; next" := (bind L (fun a => next))
  (at level 200, a name, L at level 100, next at level 200).

(** [L] is a probability distribution, and all of its outcomes satisfy [P]. *)
Definition distribution {A} (L : law A) (P : A -> Prop) : Prop :=
  expect L (fun _ => 1) = 1 /\ Forall (fun outcome => 0 <= fst outcome /\ P (snd outcome)) L.

(** Weak and strict inequalities share their proofs. *)
Definition above_zero (strict : bool) (v : R) : Prop := if strict then 0 < v else 0 <= v.

(** * Expectation is linear *)

Lemma expect_ext {A} (L : law A) f g : (forall a, f a = g a) -> expect L f = expect L g.
Proof. intros E; induction L as [|[w a] L IH]; simpl; now rewrite ?E, ?IH. Qed.

Lemma expect_plus {A} (L : law A) f g : expect L (fun a => f a + g a) = expect L f + expect L g.
Proof. induction L as [|[w a] L IH]; simpl; rewrite ?IH; ring. Qed.

Lemma expect_times {A} (L : law A) k f : expect L (fun a => k * f a) = k * expect L f.
Proof. induction L as [|[w a] L IH]; simpl; rewrite ?IH; ring. Qed.

Lemma expect_zero {A} (L : law A) : expect L (fun _ => 0) = 0.
Proof. induction L as [|[w a] L IH]; simpl; rewrite ?IH; ring. Qed.

Lemma expect_swap {A B} (L : law A) (M : law B) f :
  expect L (fun a => expect M (f a)) = expect M (fun b => expect L (fun a => f a b)).
Proof.
  induction L as [|[w a] L IH]; simpl.
  - now rewrite expect_zero.
  - now rewrite expect_plus, expect_times, IH.
Qed.

Lemma expect_certain {A} (a : A) f : expect (certain a) f = f a.
Proof. simpl; ring. Qed.

Lemma expect_bind {A B} (L : law A) (next : A -> law B) f :
  expect (bind L next) f = expect L (fun a => expect (next a) f).
Proof.
  induction L as [|[w a] L IH]; simpl; [easy|]. rewrite <- IH.
  induction (next a) as [|[v b] M IHM]; simpl; rewrite ?IHM; ring.
Qed.

Lemma uniform_permutation {A} (l m : list A) f :
  Permutation l m -> expect (uniform l) f = expect (uniform m) f.
Proof.
  intros P; unfold uniform; rewrite (Permutation_length P). generalize (/ INR (length m)).
  intros w; induction P; simpl; lra.
Qed.

Lemma uniform_map {A B} (g : A -> B) l f :
  expect (uniform (map g l)) f = expect (uniform l) (fun a => f (g a)).
Proof.
  unfold uniform; rewrite map_length. generalize (/ INR (length l)).
  intros w; induction l; simpl; lra.
Qed.

(** * Distributions *)

Section Distribution.
  Context {A : Type} {L : law A} {P : A -> Prop} (D : distribution L P).

  Lemma expect_constant k : expect L (fun _ => k) = k.
  Proof.
    rewrite (expect_ext _ _ (fun _ => k * 1)), expect_times, (proj1 D); intros; ring.
  Qed.

  Lemma expect_shift k f : expect L (fun a => k + f a) = k + expect L f.
  Proof. now rewrite expect_plus, expect_constant. Qed.

  Lemma expect_le f g : (forall a, P a -> f a <= g a) -> expect L f <= expect L g.
  Proof.
    intros H; destruct D as [_ F]; clear D.
    induction F as [|[w a] M [W Pa] _ IH]; simpl in *; [lra|].
    apply Rplus_le_compat; auto using Rmult_le_compat_l.
  Qed.

  Lemma expect_eq f g : (forall a, P a -> f a = g a) -> expect L f = expect L g.
  Proof. intros H; apply Rle_antisym; apply expect_le; intros a Pa; rewrite (H a Pa); lra. Qed.

  Lemma expect_above_zero strict f :
    (forall a, P a -> above_zero strict (f a)) -> above_zero strict (expect L f).
  Proof.
    destruct strict; simpl; intros H; [|rewrite <- (expect_zero L); now apply expect_le].
    destruct D as [Total F]; clear D.
    enough (0 < expect L f \/ expect L f = 0 /\ expect L (fun _ => 1) = 0) by lra. clear Total.
    induction F as [|[w a] M [[W|W] Pa] _ IH]; simpl in *; subst; try lra.
    pose proof (Rmult_lt_0_compat _ _ W (H a Pa)); lra.
  Qed.

  Lemma chance_between event : 0 <= chance L event <= 1.
  Proof.
    rewrite <- (expect_constant 0) at 1. rewrite <- (expect_constant 1).
    split; apply expect_le; intros a _; destruct (event a); lra.
  Qed.

  Lemma distribution_weaken (Q : A -> Prop) : (forall a, P a -> Q a) -> distribution L Q.
  Proof. intros H; split; [apply D|]. eapply Forall_impl; [|apply D]. simpl; intuition. Qed.

  Lemma bind_distribution {B} (next : A -> law B) Q :
    (forall a, P a -> distribution (next a) Q) -> distribution (bind L next) Q.
  Proof.
    intros H; split.
    - rewrite expect_bind, (expect_eq _ (fun _ => 1)); [apply D|apply H].
    - destruct D as [_ F]; clear D.
      induction F as [|[w a] M [W Pa] _ IH]; simpl in *; [easy|].
      apply Forall_app; split; [|easy]. destruct (H a Pa) as [_ G].
      induction G as [|[v b] N [V Qb]]; simpl in *; constructor; simpl; auto using Rmult_le_pos.
  Qed.
End Distribution.

Lemma certain_distribution {A} (a : A) (P : A -> Prop) : P a -> distribution (certain a) P.
Proof. split; [simpl; ring|]. constructor; simpl; auto using Rle_0_1. Qed.

Lemma coin_distribution p : 0 <= p <= 1 -> distribution (coin p) (fun _ => True).
Proof. split; [simpl; ring|]. repeat apply Forall_cons; simpl; (lra || easy). Qed.

Lemma uniform_distribution {A} (l : list A) : l <> [] -> distribution (uniform l) (fun a => In a l).
Proof.
  intros N. assert (Size : 0 < INR (length l)) by (destruct l; [easy|apply lt_0_INR; simpl; lia]).
  split.
  - assert (Sum : forall w, expect (weighted w l) (fun _ => 1) = w * INR (length l)).
    { clear; intros w; induction l; [simpl; ring|]. simpl length; rewrite S_INR; simpl; lra. }
    unfold uniform; rewrite Sum; field; lra.
  - apply Forall_map, Forall_forall; simpl; auto using Rlt_le, Rinv_0_lt_compat.
Qed.
