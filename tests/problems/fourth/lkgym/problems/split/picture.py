def draw(axes, instance, solution):
    axes.bar(range(len(solution)), instance.weights * solution)
