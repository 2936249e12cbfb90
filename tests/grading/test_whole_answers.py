"""Nothing in an answer is passed over, and no convention is a certain zero."""

import pytest
import sympy

import symgd as sg
from symgd import grading as g
from symgd.answers.forms import Form
from symgd.core.errors import Undecided
from symgd.core.workers import inline
from symgd.grading.marking import mark, readability, solution

FIT = {"X": "n x d", "y": "n", "w": "d", "lam": "scalar"}
PAIR = {"x": "d", "a": "d"}
X, K = sympy.Symbol("x"), sympy.Symbol("k", integer=True, positive=True)
SOFTPLUS = "max(x, 0) + log(1 + exp(-abs(x)))"

# Each question has three lists of answers, parted by ` ;; `: correct, in need of review, and incorrect.
LABELS = [
    (
        g.Gradient("sin(x)^2"),
        r"f'(x) = sin(2x) ;; df/dx = sin 2x ;; \frac{df}{dx} = \sin(2x) ;; y' = sin(2x) ;; ∇f = sin(2x) ;; "
        r"2 sin(x) cos(x) = sin(2x) ;; sin(2x) = 2 sin(x) cos(x) ;; Answer: sin(2x) ;; Derivative: f'(x) = sin(2x) ;; "
        r"d/dx sin(x)^2 = sin(2x) ;; (sin(x)^2)' = sin(2x) ;; \frac{d}{dx}\sin^2 x = \sin 2x ;; "
        r"d/dx f(x) = sin(2x) ;; $f^{\prime}(x) = \sin(2x)$ ;; f_x = sin(2x) ;; **Answer:** sin(2x) ;; "
        r"The derivative is: sin(2x)",
        "cos(x)^2 = sin(2x) ;; f''(x) = sin(2x) ;; f(x) = sin(2x) ;; sin(x)^2 = sin(2x) ;; sin(2x) = 0 ;; "
        "x = sin(2x) ;; d/dx cos(x)^2 = sin(2x) ;; f'(0) = sin(2x) ;; df/dy = sin(2x) ;; f''(x) = 2cos(2x) ;; "
        "Hessian: sin(2x) ;; d^2f/dx^2 = sin(2x) ;; (cos(x))' = sin(2x) ;; not: sin(2x) ;; -f'(x) = sin(2x) ;; "
        "sin(2x) = f''(x) ;; f'(2x) = sin(2x) ;; 2f'(x) = sin(2x) ;; f'(x) = f''(x) = sin(2x)",
        "f'(x) = cos(2x) ;; df/dx = 2 sin(x) ;; f'(x) = d/dx(sin(x)^2)",
    ),
    (g.Gradient("x*exp(x)"), "exp(x)(1 + x) = exp(x) + x exp(x)", "exp(x)(1+x) = 0 ;; x exp(x) = exp(x)(1 + x)", ""),
    (
        g.Gradient("x^2*y", at=(1, 2)),
        r"∇f(1, 2) = (4, 1) ;; grad f = [4, 1] ;; f_x = 4, f_y = 1 ;; f_y(1, 2) = 1, f_x(1, 2) = 4 ;; x: 4, y: 1 ;; "
        r"Gradient at (1, 2): (4, 1) ;; \nabla f|_{(1,2)} = (4, 1) ;; g = (4, 1) ;; (f_x, f_y) = (4, 1) ;; "
        r"g1 = 4, g2 = 1 ;; (∇f)^T = (4, 1) ;; ∇J(θ) = (4, 1) ;; "
        r"\frac{\partial f}{\partial x} = 4, \frac{\partial f}{\partial y} = 1 ;; \nabla f(x, y) = (4, 1)",
        "∇f(2, 1) = (4, 1) ;; ∇²f = (4, 1) ;; f_xx = 4, f_yy = 1 ;; x = 4, y = 1 ;; f(1, 2) = (4, 1) ;; H = (4, 1) ;; "
        "(f_y, f_x) = (4, 1) ;; ∇f(y, x) = (4, 1) ;; f_x = (4, 1) ;; -∇f = (-4, -1) ;; ||∇f|| = sqrt(17) ;; "
        "∇_x f = (4, 1)",
        "∇f(1, 2) = (1, 4) ;; f_x = 1, f_y = 4",
    ),
    (
        g.Hessian("x^3 + x*y"),
        r"H = [[6x, 1], [1, 0]] ;; ∇²f = [[6x, 1], [1, 0]] ;; \nabla^2 f(x, y) = [6x, 1; 1, 0] ;; "
        r"H_f = [6x, 1; 1, 0] ;; Hessian: [6x, 1; 1, 0] ;; Hess f = [6x, 1; 1, 0] ;; H(x, y) = [6x, 1; 1, 0] ;; "
        r"H(f) = [6x, 1; 1, 0]",
        "∇f = [6x, 1; 1, 0] ;; H^-1 = [6x, 1; 1, 0] ;; det H = -1 ;; H(0, 0) = [6x, 1; 1, 0] ;; f_xx = [6x, 1; 1, 0]",
        "H = [6x, 0; 0, 0]",
    ),
    (g.Hessian("x^3"), "f''(x) = 6x ;; d²f/dx² = 6x ;; f_xx = 6x ;; f″(x) = 6x", "f'(x) = 6x ;; f'(x) = 3x^2", ""),
    (
        g.DirectionalDerivative("x^2 + 2y^2", at=[1, 1], direction=[3, 4]),
        r"D_v f = 22 ;; D_v f(1, 1) = 22 ;; ∇f·v = 22 ;; \nabla f(1,1)^T v = 22 ;; Directional derivative: 22",
        "∇f = 22 ;; D_v f(0, 0) = 22 ;; f(1, 1) = 22 ;; v = 22",
        "D_v f = 22/5",
    ),
    (
        g.Eigenvalues("3x^2/2 + 2xy + 3y^2/2"),
        r"λ_max = 5, λ_min = 1 ;; \lambda_{1,2} = 3 \pm 2 ;; Eigenvalues: 1, 5 ;; eig(H) = {1, 5} ;; l1 = 1, l2 = 5",
        "λ_max = 1, λ_min = 5 ;; 1/λ = 1, 5 ;; λ^2 = 1, 5 ;; eigenvectors: 1, 5 ;; eig(H^-1) = 1, 5",
        "λ_max = 4, λ_min = 2",
    ),
    (
        g.SmallestBeta("3x^2"),
        r"β = 6 ;; L = 6 ;; \beta^* = 6 ;; beta_min = 6 ;; β = λ_max(∇²f) = 6 ;; β = max f'' = 6 ;; "
        r"smallest beta: 6 ;; β = f''(x) = 6",
        "1/β = 6 ;; 1/β = 1/6 ;; η = 6 ;; η = 1/6 ;; 2β = 6 ;; β^2 = 6 ;; μ = 6 ;; λ_min = 6 ;; f(1) = 6 ;; "
        "sqrt(β) = 6",
        "β = 3 ;; L = 1/6",
    ),
    (g.AnyBeta("3x^2"), "β = 10 ;; λ_max = 6", "λ_max = 10 ;; 1/β = 10 ;; eta = 10 ;; 7 = 10", "β = 5"),
    (
        g.StepSize("3x^2"),
        "η = 1/6 ;; alpha = 0.1 ;; step size: 1/6 ;; η = 1/β = 1/6 ;; 1/L = 1/6",
        "β = 1/6 ;; β = 6 ;; 1/η = 6 ;; 1/η = 1/6 ;; 2/β = 1/6",
        "η = 1/β = 1/3",
    ),
    (
        g.TaylorPolynomial("exp(x)", 0, 2),
        "T_2(x) = 1 + x + x^2/2 ;; P(x) = 1 + x + x^2/2 ;; f(x) ≈ 1 + x + x^2/2 ;; e^x ≈ 1 + x + x^2/2",
        "T_3(x) = 1 + x + x^2/2 ;; R_2(x) = 1 + x + x^2/2 ;; e^x = 1 + x + x^2/2 ;; sin(x) ≈ 1 + x + x^2/2 ;; "
        "f'(x) ≈ 1 + x + x^2/2 ;; T_1(x) = 1 + x ;; T(1) = 1 + x + x^2/2",
        "T_2(x) = 1 + x",
    ),
    (
        g.TaylorBound("exp(x)", 0, 2, on={"x": (0, 1)}),
        r"|R_2(x)| <= e/6 ;; |f - T| ≤ 1/2 ;; |f(x) - T_2(x)| \le e/6 ;; error < 0.5 ;; |R| <= e x^3/6 <= e/6 ;; "
        r"|exp(x) - 1 - x - x^2/2| <= 1/2 ;; bound = 1/2",
        "|f'''| <= 1/2 ;; |f| <= 1/2 ;; |T| <= 1/2 ;; |R_7| <= 1/2 ;; |R| <= 1 <= 1/2 ;; x <= 1/2 ;; |f'''| <= e",
        "|R| <= 1/6",
    ),
    (
        g.Iterates("x^2", 3, "1/10"),
        "x1 = 2.4, x2 = 1.92 ;; w_2 = 2.4, w_3 = 1.92 ;; x0 = 3, x1 = 2.4, x2 = 1.92 ;; x^(1) = 2.4, x^(2) = 1.92",
        "x0 = 2.4, x1 = 1.92 ;; x1 = 2.4, x3 = 1.92 ;; f1 = 2.4, f2 = 1.92 ;; y1 = 2.4, y2 = 1.92 ;; "
        "x5 = 2.4, x6 = 1.92 ;; x1 = 2.4, x1 = 1.92 ;; 0: 2.4\n1: 1.92",
        "x1 = 2.4, x2 = 1.8",
    ),
    (
        g.Schedule(),
        "eta(t) = 1/t ;; η_t = 1/t",
        "eta(t)^2 = 1/t ;; 1/eta = t ;; eta(1) = 1/t ;; t = 1/t",
        "η_t = 1/t^2",
    ),
    (g.Example("x > 3"), "x = 4", "x^2 = 4 ;; y = 4 ;; f(x) = 4", "x = 2"),
    (
        g.Number("A point has score `s = 2`. Find its loss `log(1 + exp(-s))`.", "log(1 + exp(-2))", digits=3),
        r"loss = 0.127 ;; L ≈ 0.127 ;; \ell = 0.127 ;; log(1 + exp(-s)) = 0.127 ;; log(1 + e^-2) ≈ 0.127",
        "s = 0.127 ;; score = 0.127 ;; 1/L = 0.127 ;; exp(-s) = 0.127 ;; gradient = 0.127 ;; L' = 0.127 ;; "
        "exp(-2) = 0.127",
        "loss = 0.135",
    ),
    (g.Number("From `w = 1` take a step. What is w then?", "0.8"), "w = 0.8 ;; w_1 = 4/5", "eta = 0.8 ;; 2w = 0.8", ""),
    (g.Number("With `f(x) = x^2`, find `f(3)`.", 9), "f(3) = 9", "f(2) = 9 ;; f'(3) = 9 ;; x = 9 ;; f(x) = 9", ""),
    (g.Gradient("x1*x2"), "∇_x f = (x2, x1) ;; ∇(x1 x2) = (x2, x1)", "∇(x1 + x2) = (x2, x1)", ""),
    (g.Number("Find the largest safe step size.", "1/2"), "η = 1/2", "β = 1/2 ;; β = 2", ""),
    (
        g.Expression("Differentiate x*y by x.", "y"),
        "df/dx = y ;; d/dx(xy) = y ;; x*y/x*1 = y ;; y + x - x ;; derivative: y",
        "df/dy = y ;; f'' = y ;; x = y ;; xy = y ;; s ;; I do not know ;; d/dx(x + y) = y",
        "x ;; xy ;; 1 ;; df/dx = x + y",
    ),
    (
        g.MatrixGradient("||X w - y||^2", "w", shapes=FIT),
        r"\nabla_w f = 2 X^T (X w - y) ;; ∇f(w) = 2 X^T X w - 2 X^T y = 2 X^T (X w - y) ;; ∂f/∂w = 2 X^T (X w - y) ;; "
        r"\sum_{i=1}^n 2 (w^T x_i - y_i) x_i ;; ∇_w ||X w - y||^2 = 2 X^T (X w - y) ;; ∇L = 2 X^T (X w - y)",
        "∇_X f = 2 X^T (X w - y) ;; ∇²f = 2 X^T (X w - y) ;; f = 2 X^T (X w - y) ;; w = 2 X^T (X w - y) ;; "
        "X^T y = 2 X^T (X w - y) ;; 2 X^T (X w - y) = 0 ;; 2 X^T (X w - y) = X y ;; ∇ ||w||^2 = 2 X^T (X w - y)",
        "∇f = X^T (X w - y) ;; ∇f = 2 X (X w - y)",
    ),
    (
        g.MatrixAnswer("Find the minimiser.", "(X^T X)^-1 X^T y", shapes=FIT),
        r"w = (X^T X)^-1 X^T y ;; w^* = (X^T X)^-1 X^T y ;; \hat{w} = (X^T X)^{-1} X^T y ;; minimizer: inv(X'X) X'y",
        "y = (X^T X)^-1 X^T y ;; X w = (X^T X)^-1 X^T y ;; ∇f = (X^T X)^-1 X^T y ;; X^T X w = X^T y",
        "w = X^T y",
    ),
    (g.MatrixAnswer("Write X^T y as a sum.", "X^T y", shapes=FIT), r"\sum_{i=1}^n y^{(i)} x^{(i)}", "", ""),
    (g.Gradient("x^2", at=3), "f'(x) at 3: 6", "f'(0) at 3: 6", ""),
    (g.Eigenvalues("x^2 + 3y^2"), "λ1 = 6, λ2 = 2", "λ1 = 2, λ1 = 6 ;; λ_3 = 2, λ_4 = 6", ""),
    (g.AnyBeta("x^2"), "β_min = 2", "β_min = 5 ;; smallest β: 5", ""),
    (g.Iterates("x^2", 4, "1/4"), "start: 4, 2, 1", "start: 2, 1 ;; x_min = 2, x_max = 1", ""),
    (
        g.Number("Find the minimiser of `f(x)`, where `f(x) = (x-3)^2`.", 3),
        "x* = 3 ;; x_min = 3",
        "f(x) = 3 ;; f* = 3 ;; x_max = 3",
        "",
    ),
    (g.Number("Find the minimum value of `(x-3)^2 + 1`.", 1), "f* = 1", "x = 1 ;; (x-3)^2 + 1 = 1", ""),
    (g.Number("The eigenvalues are 2 and 8. Find the condition number.", 4), "κ = 4", "β = 4 ;; λ_max = 4", ""),
    (g.Number("Find the norm of the gradient of `x^2` at 3.", 6), "norm: 6", "gradient: 6 ;; ∇f = 6", ""),
    (g.MatrixAnswer("Find the Hessian of `||X w||^2`.", "2 X^T X", shapes=FIT), "H = 2 X^T X", "w = 2 X^T X", ""),
    (g.MatrixGradient("a^T x", "x", shapes=PAIR), "∇f(x, a) = a", "∇f(a) = a", ""),
    (g.Gradient("x^3"), "df(x)/dx = 3x^2 ;; dfdx = 3x^2 ;; grad_f = 3x^2 ;; A: 3x^2", "value of f = 3x^2", ""),
    (g.Gradient("x^2*y"), "∇_x f = 2xy, ∇_y f = x^2 ;; ∂x = 2xy, ∂y = x^2", "", "∂y = 2xy, ∂x = x^2"),
    (g.Iterates("x^2 + y^2", (1, 2), "1/4", steps=1), "x1 = 1/2, y1 = 1", "x1 = 1/2, y2 = 1", ""),
    (g.TaylorPolynomial("x^2", 0, 2), "T_2(x; 0) = x^2 ;; T_{2,0}(x) = x^2", "T_2(x; 1) = x^2", ""),
    (g.Number("Compute w_2 from w_0 = 1.", 4), "w2 = 4 ;; w = 4", "w_1 = 4 ;; w_0 = 4", ""),
    (g.Expression("Find the gradient of x*y.", "[y, x]"), "∇f = (y, x)", "f_x = (y, x)", ""),
    (g.Expression("Differentiate $x*y$ w.r.t. $x$.", "y"), "f_x = y", "f_y = y ;; d/dx(x) = y", ""),
    (g.Number("Compute f(w_1).", 4), "f(w_1) = 4", "w_1 = 4", ""),
    (g.Number("Find x^2 + y^2 at (1, 2).", 5), "x^2 + y^2 = 5", "x^2 = 5 ;; y = 5", ""),
    (g.Number("Find 1/beta.", 4), "1/β = 4", "L = 4", ""),
    (g.Number("Find the squared norm.", 5), "squared norm = 5", "norm = 5", ""),
    (g.Number("Find the test loss, given the training loss.", 5), "test loss = 5", "training loss = 5", ""),
    (g.Number("Find the minimiser of f.", 3), "argmin f = 3 ;; minimizer x* = 3", "min f = 3 ;; argmax = 3", ""),
    (g.Expression("Let f(x) = x^3. Find f''(x).", "6x"), "d²f/dx² = 6x", "f' = 6x ;; df/dx = 6x", ""),
    (g.Expression("Find the third derivative of x^4.", "24x"), "f'''(x) = 24x", "f'(x) = 24x", ""),
    (g.Expression("Let f = x^3, g = x^2. Differentiate g.", "2x"), "d/dx(x^2) = 2x", "d/dx(x^3) = 2x", ""),
    (g.Expression("Write the update for x^2.", "x - 2*eta*x"), "x = x - 2*eta*x", "eta = x - 2*eta*x", ""),
]
REASONS = [
    (g.Convex("x^2 + y^2"), "yes since H = [[2, 0], [0, 2]]", "yes since f_xx > 0", ""),
    (g.Convex("3x^2"), "yes since 1 < f''", "yes since f'' > -1 ;; yes since f'' < 7", ""),
    (g.Convex("x^3"), "no, -1 since f''(-1) < 0", "no, -1 since f''(1) > 0 ;; no, -1 since f(-1) < 0", ""),
    (g.ScheduleConverges("1/sqrt(t)"), "no, the squares diverge", "no, the sum diverges", ""),
    (
        g.Convex("x^4 - 3x^2"),
        r"no, x = 0 because f''(0) < 0 ;; no, 0 since f''(0) = -6 < 0 ;; "
        r"no, x = 0 because f''(x) = 12x^2 - 6 < 0 there ;; no, 0 because the second derivative is negative ;; "
        r"no, -1 and 1 because f(0) > (f(-1) + f(1))/2 ;; no, -1 and 1 since the chord lies below the graph ;; "
        r"no, 0 (because it is concave there) ;; no, x = 0 since $f''(0) = -6 \le 0$ ;; no, -1 and 1, t = 1/2 ;; "
        r"no, 0 since f''(0) = -6, which is negative",
        "no, x = 0 because f''(0) > 0 ;; no, 0 since f''(0) = -3 ;; no, 0 because it is concave ;; "
        "no, 0 since f'(0) < 0 ;; no, 0 because f''(x) = 4x^2 - 6 ;; no, 0 because f'' < 0 everywhere ;; "
        "no, 0 because I say so ;; no, 0, λ = 6 ;; no, -1 and 1, t = 2 ;; no, -1 and 1 because f(0) < f(1) ;; "
        "no, y = 0 ;; no, 0 since f''(0) < 0 and f(0) = 1",
        "no, 1 because f''(1) < 0 ;; yes because f''(1) > 0",
    ),
    (
        g.Convex("x^2"),
        "yes, it is convex ;; yes, it is ;; yes because f'' = 2 > 0 ;; Yes, f''(x) = 2 >= 0 for all x ;; yes! ;; "
        "yes, since the second derivative is always positive ;; yes (f'' > 0) ;; yes, it is strictly convex ;; "
        "yes, the Hessian is positive semidefinite ;; Yes. It is a sum of convex functions. ;; yes: f'' ≥ 0 everywhere",
        "yes, it is concave ;; yes because f'' < 0 ;; yes, f'' = 3 ;; yes because f''(1) > 0 ;; yes, it is linear ;; "
        "yes, the Hessian is negative definite ;; yes, x = 0 ;; yes, I guess ;; yes because it is not convex ;; "
        "yes, 3 ;; yes because f >= 0 ;; yes because 1 < 2",
        "no, 0 because f''(0) < 0",
    ),
    (
        g.Convex("x^4"),
        "yes because f'' = 12x^2 >= 0",
        "yes because f'' > 0 ;; yes, the Hessian is positive definite",
        "",
    ),
    (
        g.Convex("x^2 - 2y^2"),
        "no, (0, 0) because the Hessian is indefinite ;; no, (0, 0) since the eigenvalues are 2 and -4 ;; "
        "no, (1, 1) because H = [[2, 0], [0, -4]] ;; no, (0, 0) because f_yy = -4 < 0 ;; "
        "no, (0, 0) since H = [[2, 0], [0, -4]] is indefinite",
        "no, (0, 0) because the Hessian is negative definite ;; no, (0, 0) since the eigenvalues are 2 and -2 ;; "
        "no, (0, 0) because f_xx < 0 ;; no, (0, 0) along (0, 1), (1, 0)",
        "",
    ),
    (
        g.Smooth("sin(2x)", beta=4),
        "yes, it is β-smooth ;; yes since |f''| <= beta",
        "yes, it is convex ;; yes, f'' <= 3",
        "",
    ),
    (g.DescentLemma("x^2", step="1/2"), "yes, it holds ;; yes since eta <= 1/beta", "yes because eta > 1/beta", ""),
    (
        g.DescentLemma(sg.Objective("sin(x) + a*x^2", parameters="a", on="0 <= a <= 1"), step="1/3"),
        "yes since beta = 3",
        "yes since beta = 2",
        "",
    ),
    (g.DescentLemma("x^2", step=1), "no, 1 because eta > 1/beta", "no, 1 along 2 ;; no, 1 since beta = 1", ""),
    (g.Holds("exp(x) > 1 + x"), "no, 0 because e^0 = 1 + 0", "no, 0 because e^0 = 0 ;; no, 0, t = 3", ""),
    (g.Holds("x^2 + 1 >= 2x"), "yes since (x - 1)^2 >= 0", "yes since (x - 1)^2 > 0 ;; yes, it is false", ""),
    (g.Holds("pi > 4"), "no ;; no, it does not ;; no, since pi < 4", "no, since pi < 3", ""),
    (
        g.ScheduleConverges("1/t^2"),
        "no, the sum converges ;; no because sum eta(t) < infinity",
        "no, the squares diverge ;; no because the sum diverges",
        "",
    ),
    (g.Schedule(), "1/t since the sum diverges and the squares converge", "1/t because the sum converges", ""),
    (g.SmallestBeta("3x^2"), "6 because f'' = 6 ;; 6 since the largest eigenvalue is 6", "6 because f'' = 3", ""),
    (g.StepSize("3x^2"), "1/6 since β = 6 ;; 0.1 because 0.1 <= 1/L", "1/6 since β = 3 ;; 1/6 because η > 1/β", ""),
    (g.Gradient("sin(3x)"), "3cos(3x) because of the chain rule", "3cos(3x) because of the quotient rule", ""),
    (g.Number("?", 6), "6 because 2*3 = 6", "6 because 2 + 3 = 6 ;; 6 because I guessed", ""),
    (g.Example("x^2 < y"), "(0, 1) because 0 < 1", "(0, 1) because x > y", ""),
    (g.Iterates("x^2", 3, "1/10"), "2.4, 1.92 since f'(x) = 2x", "2.4, 1.92 since f'(x) = x", ""),
]
COPIES = [
    (g.Number("Find 1/3 + 1/7.", "10/21"), "20/42 ;; 1/7 + 1/3 = 10/21", "1/7 + 1/3", ""),
    (g.Expression("Expand `(x+1)^2`.", "x^2 + 2x + 1"), "1 + 2x + x^2", "(1+x)(x+1)", ""),
    (g.Number("Find `log(1 + exp(-s))` at `s = log(2)`.", "log(3/2)"), "log(3) - log(2)", "", ""),
    (
        g.Number("Find log(1+exp(-4/10)) to three digits.", "log(1+exp(-4/10))", digits=3),
        "0.513 ;; log(1+exp(-4/10)) = 0.513",
        r"log(1+exp(-4/10)) ;; ln(1 + e^(-0.4)) ;; \log(1 + \exp(-2/5)) ;; L = log(1+exp(-4/10))",
        "log(1+exp(4/10))",
    ),
    (g.Number("What is the square root of 14.5?", "sqrt(14.5)", digits=3), "3.81", "sqrt(14.5) ;; 14.5^(1/2)", ""),
    (g.Number("Evaluate `2^10`.", 1024), "1024 ;; 2^10 = 1024", "2^10 ;; 2**10 ;; 2¹⁰", ""),
    (g.Number("Evaluate sin(pi/6).", "1/2"), "1/2 ;; 0.5", r"sin(π/6) ;; \sin\frac{\pi}{6}", ""),
    (g.Number("Give 2/3 as a decimal.", "2/3", digits=3), "0.667", "2/3", ""),
    (g.Number("Minimise `x^2 - 2*sqrt(2)*x`.", "sqrt(2)"), "sqrt(2) ;; √2", "", ""),
    (g.Number("Find `log(1 + exp(-s))` at 0.", "log(2)"), "ln 2", "log(1 + exp(0))", ""),
    (g.Expression("Expand (x+1)^2.", "x^2 + 2x + 1"), "1 + 2x + x^2 ;; (x+1)^2 = x^2 + 2x + 1", "(x + 1)^2", ""),
    (g.Expression("Differentiate e^x.", "exp(x)"), "e^x", "", ""),
    (g.MatrixAnswer("Expand ||X w||^2.", "w^T X^T X w", shapes=FIT), "w^T X^T X w", "||X w||^2 ;; norm(-X w)^2", ""),
]
CONVENTIONS = [
    (g.Gradient("log(x + 1)"), "1/(1 + x)", "1/x+1", "1/x+2"),
    (g.Gradient(X**K, variables=[X], parameters=[K]), "k x^(k - 1)", "", "x^(k - 1)"),
    (g.MatrixGradient("r w", "w", shapes={"r": "1 x d", "w": "d"}), "r^T", "r", "2 r^T"),
    (g.Iterates("x^2 + 2y^2", [1, 1], "0.1"), "[[0.8, 0.6], [0.64, 0.36]]", "[[0.8, 0.64], [0.6, 0.36]]", ""),
    (g.Gradient("x^2 + y^2", at=(0, 0)), r"0 ;; \mathbf{0} ;; ∇f = \vec{0}", "", "1"),
    (g.Gradient("x^2 + y^2", at=(1, 1)), "", r"2 ;; 2i + 2j ;; 2e_1 + 2e_2", "0"),
    (g.Hessian("x + y"), "0 ;; H = 0", "", "1"),
    (g.Hessian("x^2 + y^2"), "", "2 ;; 2, 0, 2", "1 ;; 2, 2, 0"),
    (g.Eigenvalues("x + y"), "0", "", ""),
    (g.Eigenvalues("x^2 + y^2 + 2z^2"), "2, 2, 4", "2, 4 ;; {2, 4}", "2 ;; 2, 3 ;; 2, 4, 4"),
    (g.Expression("Find the Hessian.", "[[0, 0], [0, 0]]"), "0", "", ""),
    (
        g.Expression("Find the Jacobian of (x y, y).", "[[y, x], [0, 1]]"),
        "[y, x; 0, 1]",
        "[y, 0; x, 1]",
        "[x, y; 0, 1]",
    ),
    (g.Gradient("x*log(x^2)"), "2 log|x| + 2", "2*log(x) + 2", "2*log(x) + 1"),
    (g.Gradient("cbrt(x)"), "1/(3 cbrt(x)^2)", "x^(-2/3)/3 ;; 1/(3 x^(2/3))", "x^(-2/3)"),
    (g.Gradient("log(x*y)"), "[1/x, 1/y]", "[1/sqrt(x)^2, 1/y]", "[1/y, 1/x]"),
    (g.Gradient("x^x"), "x^x (log(x) + 1)", "", "x*x^(x - 1)"),
    (g.MatrixGradient("c", "x", shapes={"x": "d", "c": "scalar"}), r"0 ;; \mathbf{0} ;; 0_d", "", "1 ;; x"),
    (g.MatrixGradient("sum(x)", "x", shapes=PAIR), r"ones(d) ;; \mathbf{1}", "", "0"),
    (g.MatrixGradient("a^T x", "x", shapes=PAIR), "a", "a^T ;; a'", "x^T ;; 0"),
    (g.MatrixGradient("(a^T x)^2", "x", shapes=PAIR), "2 (a·x) a", "2 (a*x) a ;; 2 x^T a a^T", "2 a^T x"),
    (g.MatrixGradient("||x||^3", "x", shapes=PAIR), "3 ||x|| x", "3 ||x||^2 x/||x||", "3 ||x||^2 x"),
    (g.MatrixGradient("sum(sigmoid(x))", "x", shapes=PAIR), "", "sigmoid(x)*(1 - sigmoid(x))", "sigmoid(x)"),
    (g.MatrixGradient("tr(A X)", "X", shapes={"X": "d x d", "A": "d x d"}), "A^T", "A", "X"),
    (g.MatrixGradient("tr(X X)", "X", shapes={"X": "d x d symmetric"}), "2 X", "4 X - 2 diag(diag(X))", "X"),
    (g.MatrixAnswer("Find w.", "(X^T X)^-1 X^T y", shapes=FIT), "", "X^+ y ;; y^T X (X^T X)^-1", "X^-1 y"),
    (
        g.MatrixAnswer("Find H.", "X^T X + lam I", shapes=FIT),
        "",
        r"X^T X + lam \mathbf{1} ;; X^T X + lam E",
        "X^T X + lam",
    ),
]
KINKS = [
    (g.Gradient("relu(x)^(3/2)"), "1.5 sqrt(relu(x)) ;; 1.5 sqrt(|x|)*1[x > 0]", "1.5 sqrt(x)", "1.5 sqrt(abs(x))"),
    (g.Gradient("sqrt(relu(x))"), "Piecewise((1/(2 sqrt(x)), x > 0), (0, True))", "1/(2 sqrt(x))", "1/(2 sqrt(|x|))"),
    (g.Gradient("abs(relu(x))"), "1[x > 0] ;; 1[x >= 0]", "", "1 ;; sign(x)"),
    (g.Gradient("max(relu(x), relu(y))"), "", "", "[1[x > y], 1[y > x]]"),
    (g.Gradient("min(relu(x), 6)"), "1[x > 0]*1[x < 6] ;; 1[x >= 0]*1[x <= 6]", "", "1[x < 6]"),
    (g.Hessian("relu(x)^(5/2)"), "3.75 sqrt(relu(x))", "", "3.75 sqrt(|x|)"),
    (g.DirectionalDerivative("relu(x)^(3/2) + y", direction=(2, 1)), "3 sqrt(relu(x)) + 1", "", "3 sqrt(|x|) + 1"),
    (g.Gradient("abs(x)"), "sign(x) ;; x/|x| ;; 2*1[x >= 0] - 1 ;; Piecewise((7, x = 0), (sign(x), True))", "", "1"),
    (g.Gradient("max(x, y)"), "[1[x > y], 1[y > x]] ;; [1[x >= y], 1[y >= x]]", "", "[1, 1]"),
    (g.Gradient(SOFTPLUS), "sigmoid(x)", "1[x > 0] - sign(x)*sigmoid(-|x|)", "sigmoid(-x)"),
    (g.Gradient("relu(x) - relu(-x)"), "1", "1[x > 0] + 1[x < 0]", "0"),
    (g.Hessian("abs(x)^2"), "2", "2 sign(x)^2", "0"),
    (g.Gradient(SOFTPLUS, at=0), "1/2", "", "0 ;; 1"),
    (g.Iterates(SOFTPLUS, 0, 1, steps=1), "-1/2", "", "0"),
    (g.Iterates("sqrt(relu(x)) + x^2", -1, "1/4"), "-1/2, -1/4", "", ""),
    (g.Eigenvalues("abs(x)^2 + 2y^2", at=(0, 0)), "2, 4", "", "0, 4"),
    (g.MatrixGradient("sum(relu(x))", "x", shapes=PAIR), "1[x > 0] ;; 1[x >= 0] ;; (1 + sign(x))/2", "", "sign(x)"),
    (g.MatrixGradient("sum(abs(x))", "x", shapes=PAIR), "sign(x)", "", "ones(d)"),
]


@pytest.fixture(autouse=True)
def in_this_process():
    with inline():
        yield


@pytest.mark.parametrize("case", LABELS + REASONS + COPIES + CONVENTIONS + KINKS, ids=lambda c: type(c[0]).__name__)
def test_each_answer_gets_its_mark(case):
    question, *lists = case
    expected = {solution(question): "correct"}
    for answers, outcome in zip(lists, ("correct", "needs review", "incorrect"), strict=True):
        expected |= dict.fromkeys(filter(None, answers.split(" ;; ")), outcome)
    marks = {answer: mark(question, answer) for answer in expected}
    assert not [
        f"{a}: {m.outcome}: {m.reason} {m.note}"
        for a, m in marks.items()
        if m.outcome != expected[a] or m.reason == "Marking it failed."
    ]


def test_a_sheet_does_not_show_which_names_the_solution_holds():
    def sheet(answer):
        return g.exercise("Quiz")(lambda draw: [g.Expression("Differentiate x*y by x.", answer)]).sheet("ada")

    assert len(set(map(sheet, ("y", "x", "x*y", "0", "z")))) == 1
    assert readability(Form.written(str(g.Expression("?", "y").form)), "2xy + θ").reading == "2*x*y + theta"


@pytest.mark.parametrize(
    ("question", "answer", "secret"),
    [
        (g.Expression("Differentiate x*z by x.", "z"), "x", "z"),
        (g.Expression("Differentiate x*z by x.", "z"), "q(x)", "z"),
        (g.Expression("Differentiate x*z by x.", "z"), "xq +", "z"),
        (g.MatrixAnswer("Find the Hessian.", "2 lam X^T X", shapes=FIT), "X^T X", "lam"),
    ],
)
def test_nor_does_feedback(question, answer, secret):
    assert secret not in mark(question, answer).feedback


def test_a_declared_t_is_not_a_transpose():
    shapes = {"H": "d x d symmetric", "v": "d", "eta": "scalar", "T": "scalar"}
    assert mark(g.MatrixAnswer("Find it.", "(I - eta*H)^T v", shapes=shapes), "(I - eta H) v").outcome != "correct"
    assert "`'` for a transpose" in g.MatrixAnswer("Find it.", "T H v", shapes=shapes).wording


def test_working_is_reported_as_unreadable_before_the_sheet_is_handed_in():
    assert readability(Form("formula", ("x",)), "f(x) = x^3 so f'(x) = 3x^2").outcome == "needs review"


def test_an_undecided_sign_is_not_zero():
    question = g.Number("?", "1 - erf(200)", digits=3)
    assert mark(question, "0").outcome != "correct"
    with pytest.raises(Undecided):
        solution(question)
