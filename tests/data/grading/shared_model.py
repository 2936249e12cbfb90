import symgd as sg

LINE = sg.ridge([[1], [2]], [1, 3], lam=1 / 3)
