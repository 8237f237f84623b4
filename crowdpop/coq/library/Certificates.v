(** Replaying a certificate: the signs of sums and products, and identities between polynomials.
    Nothing here searches for a proof. *)
From Crowdpop Require Export Events.

(** * Signs *)

Inductive sign := above | at_least | exactly.

Definition signed (s : sign) (v : R) : Prop :=
  match s with above => 0 < v | at_least => 0 <= v | exactly => v = 0 end.

Notation Positive := (signed above).
Notation NonNegative := (signed at_least).
Notation Zero := (signed exactly).

Definition sign_of_product s u :=
  match s, u with exactly, _ | _, exactly => exactly | above, above => above | _, _ => at_least end.

Definition sign_of_sum s u :=
  match s, u with above, _ | _, above => above | exactly, exactly => exactly | _, _ => at_least end.

Lemma times {s u x y} : signed s x -> signed u y -> signed (sign_of_product s u) (x * y).
Proof. destruct s, u; simpl; intros; subst; nra. Qed.

Lemma plus {s u x y} : signed s x -> signed u y -> signed (sign_of_sum s u) (x + y).
Proof. destruct s, u; simpl; lra. Qed.

Infix "[*]" := times (at level 40, left associativity).
Infix "[+]" := plus (at level 50, left associativity).

Lemma zero : Zero 0.
Proof. easy. Qed.

Lemma one : Positive 1.
Proof. apply Rlt_0_1. Qed.

Lemma fraction (p q : positive) : Positive (IZR (Zpos p) / IZR (Zpos q)).
Proof. apply Rdiv_lt_0_compat; now apply IZR_lt. Qed.

Lemma multiple m {x} : Zero x -> Zero (m * x).
Proof. simpl; intros ->; ring. Qed.

Lemma square x : NonNegative (x * x).
Proof. apply Rle_0_sqr. Qed.

Lemma square_of_nonzero {x y} : Positive x \/ Positive y -> x + y = 0 -> Positive (x * x).
Proof. simpl; intros [|] ?; nra. Qed.

Lemma by_identity {s m sum} result :
  Positive m -> signed s sum -> result * m = sum -> signed s result.
Proof. intros M S <-; destruct s; simpl in *; nra. Qed.

(** Two polynomials are equal. With no hypothesis, [lra] only multiplies them out, and it reads
    long ones much faster than [ring] does. *)
Ltac same_polynomial := clear; lra.

(** The goal's polynomial, times the positive [factor], is the [sum] of known signs. *)
Ltac identity factor sum := refine (by_identity _ factor sum _); same_polynomial.

(** The same, where the polynomial is one of the goal's options, or else a number that cannot have
    that sign. *)
Ltac option_or_absurd result factor sum :=
  let H := fresh in
  pose proof (by_identity result factor sum ltac:(same_polynomial)) as H;
  clear - H; cbn [signed sign_of_sum sign_of_product] in *; first [tauto|exfalso; lra].

(** One subgoal for each option of the fact [H], in which that option has the given [name]. *)
Ltac cases H name :=
  lazymatch type of H with
  | False => destruct H
  | _ \/ _ => let Rest := fresh in pose proof H as [name|Rest]; [|cases Rest name]
  | _ => pose proof H as name
  end.

(** * From a comparison as typed to a polynomial's sign *)

Definition ratio (e numerator denominator : R) : Prop :=
  denominator <> 0 /\ e = numerator / denominator.

Lemma ratio_whole e : ratio e e 1.
Proof. split; lra. Qed.

Section Ratios.
  Context {a b n m d e : R} (A : ratio a n d) (B : ratio b m e).
  Ltac by_field := destruct A as [? ->], B as [? ->]; split; [auto with real|now field].

  Lemma ratio_plus : ratio (a + b) (n * e + m * d) (d * e).
  Proof. by_field. Qed.

  Lemma ratio_minus : ratio (a - b) (n * e - m * d) (d * e).
  Proof. by_field. Qed.

  Lemma ratio_times : ratio (a * b) (n * m) (d * e).
  Proof. by_field. Qed.

  Lemma ratio_over : b <> 0 -> ratio (a / b) (n * e) (d * m).
  Proof.
    intros N. assert (m <> 0) by (destruct B as [_ ->]; contradict N; subst; lra). by_field.
  Qed.

  Lemma ratio_power k : ratio (a ^ k) (n ^ k) (d ^ k).
  Proof.
    clear B; destruct A as [D ->]; split; [now apply pow_nonzero|].
    unfold Rdiv; now rewrite Rpow_mult_distr, pow_inv.
  Qed.
End Ratios.

Lemma ratio_conditional {item outcome} (model : item -> law outcome) events given i :
  mass model given i > 0 ->
  ratio (conditional model events given i) (mass model (events ++ given) i) (mass model given i).
Proof. split; [lra|easy]. Qed.

(** Each exported file adds what its givens say, and its lemmas show, about divisors. *)
Create HintDb defined discriminated.
#[export] Hint Constants Opaque : defined.

Ltac has_value := solve [eauto 3 with nocore defined].

Ltac as_ratio :=
  lazymatch goal with
  | |- ratio (IZR _ / IZR _) _ _ => apply ratio_whole
  | |- ratio (_ + _) _ _ => eapply ratio_plus; as_ratio
  | |- ratio (_ - _) _ _ => eapply ratio_minus; as_ratio
  | |- ratio (_ * _) _ _ => eapply ratio_times; as_ratio
  | |- ratio (_ ^ _) _ _ => eapply ratio_power; as_ratio
  | |- ratio (_ / _) _ _ => eapply ratio_over; [as_ratio|as_ratio|has_value]
  | |- ratio (conditional _ _ _ _) _ _ => apply ratio_conditional; has_value
  | |- _ => apply ratio_whole
  end.

(** A probability that the givens fix at 0 or 1. *)
Definition is_exactly (probability value : R) : Prop := probability = value.

(** Write every probability out as the sum over outcomes that it is. *)
Ltac write_out :=
  repeat match goal with Certainty : is_exactly _ _ |- _ => revert Certainty end;
  cbv - [Rplus Rminus Rmult Ropp Rdiv Rinv pow sqrt IZR R item_at];
  repeat (let Certainty := fresh in intros Certainty; rewrite ?Certainty).

Ltac by_outcomes := write_out; same_polynomial.

Lemma cleared {s e n d m} polynomial :
  signed s e -> Positive m -> ratio e n d ->
  polynomial = n /\ m = d \/ polynomial * d = n * m -> signed s polynomial.
Proof.
  intros E M [D ->] Same. replace polynomial with (n / d * m).
  - destruct s; simpl in *; nra.
  - apply (Rmult_eq_reg_r d); [|easy]. destruct Same as [[-> ->]| ->]; now field.
Qed.

Lemma vanishing {e n d} : ratio e n d -> n = 0 -> e = 0.
Proof. intros [_ ->] ->; lra. Qed.

Lemma gap_of_gt {a b} : a > b -> Positive (a - b).    Proof. simpl; lra. Qed.
Lemma gap_of_ge {a b} : a >= b -> NonNegative (a - b). Proof. simpl; lra. Qed.
Lemma gap_of_lt {a b} : a < b -> Positive (b - a).    Proof. simpl; lra. Qed.
Lemma gap_of_le {a b} : a <= b -> NonNegative (b - a). Proof. simpl; lra. Qed.
Lemma gap_of_eq {a b} : a = b -> Zero (a - b).        Proof. simpl; lra. Qed.

Ltac clear_denominators H factor :=
  lazymatch factor with
  | (?first, ?second) => first [left; clear_denominators H first|right; clear_denominators H second]
  | _ =>
    let E := lazymatch type of H with
      | _ > _ => constr:(gap_of_gt H) | _ >= _ => constr:(gap_of_ge H)
      | _ < _ => constr:(gap_of_lt H) | _ <= _ => constr:(gap_of_le H)
      | _ = _ => constr:(gap_of_eq H)
      end in
    eapply (cleared _ E factor); [as_ratio|first [left; split; by_outcomes|right; by_outcomes]]
  end.

(** The goal is a part of [H], multiplied by the positive [factor]. A goal with two options has a
    pair of factors. *)
Ltac from H factor :=
  lazymatch type of H with
  | _ /\ _ => first [from (proj1 H) factor|from (proj2 H) factor]
  | _ \/ _ => let Case := fresh in pose proof H as [Case|Case]; from Case factor
  | _ <> _ => from (Rdichotomy _ _ H) factor
  | _ => clear_denominators H factor
  end.

(** The same, from a condition under which an expression has a value. *)
Ltac from_defined condition factor :=
  let H := fresh in assert (H : condition) by has_value; from H factor.

Lemma root_of b : b >= 0 -> sqrt b >= 0 /\ sqrt b ^ 2 = b.
Proof. split; [apply Rle_ge, sqrt_pos|apply pow2_sqrt; lra]. Qed.

Ltac from_range H :=
  let Range := fresh in pose proof H as Range; cbn in Range |- *; clear - Range; lra.

(** The goal is that an expression is 0, as it is for all values of its unknowns. *)
Ltac vanishes := eapply vanishing; [as_ratio|by_outcomes].

(** * Proof by contradiction, for comparisons *)

Lemma either_le a b : a <= b \/ a > b.  Proof. lra. Qed.
Lemma either_lt a b : a < b \/ a >= b.  Proof. lra. Qed.
Lemma either_ge a b : a >= b \/ a < b.  Proof. lra. Qed.
Lemma either_gt a b : a > b \/ a <= b.  Proof. lra. Qed.
Lemma either_ne (a b : R) : a <> b \/ a = b.  Proof. lra. Qed.
Lemma either_or {P Q N M : Prop} : P \/ N -> Q \/ M -> (P \/ Q) \/ N /\ M.  Proof. tauto. Qed.

Ltac either P :=
  lazymatch P with
  | ?a <= ?b => constr:(either_le a b) | ?a < ?b => constr:(either_lt a b)
  | ?a >= ?b => constr:(either_ge a b) | ?a > ?b => constr:(either_gt a b)
  | ?a <> ?b => constr:(either_ne a b) | ?a = ?b => constr:(Req_dec a b)
  | ?P \/ ?Q => let p := either P in let q := either Q in constr:(either_or p q)
  end.

(** Assume, as [Denied], that the goal fails. *)
Ltac deny Denied :=
  cbv beta; unfold is_exactly;
  let Cases := lazymatch goal with |- ?P => either P end in
  let Holds := fresh in
  pose proof Cases as [Holds|Denied]; [exact Holds|exfalso].
