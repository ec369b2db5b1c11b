// All that the page knows. Its parts communicate only by updating this.

export class Model {
  // From the launch. Lengths are in metres.
  connected = false;
  ended = null; // why the launch ended: empty unless it failed
  scene = null;
  landscape = null;
  status = null;
  state = null;
  fleet = null;
  timeline = null;

  // From the person watching.
  picked = null; // a body's index: the sheep come first
  seenOnly = false;
  trails = true;
  follow = 'all';
  draggedGoal = null;
  game = null;
  theme = null;

  #listeners = [];

  /** Call `listener(data)` after each update of any of these fields. */
  on(fields, listener) {
    this.#listeners.push([fields.split(' '), listener]);
  }

  update(data) {
    Object.assign(this, data);
    for (const [fields, listener] of this.#listeners) {
      if (fields.some((field) => field in data)) listener(data);
    }
  }

  offers(command) {
    return this.status?.commands.includes(command) ?? false;
  }

  get goal() {
    return this.draggedGoal ?? this.state.goal.map((value) => value ?? NaN);
  }

  /** The picked agent's view, once the launch has sent it. */
  get agentView() {
    const agentView = this.state?.agentView;
    return agentView?.body === this.picked && !agentView.failure ? agentView : null;
  }

  get isFlatOut() {
    return this.status?.rate === 0 && this.status.phase === 'running';
  }

  nameOf(body) {
    return body < this.scene.sheep ? `sheep_${body}` : `dog_${body - this.scene.sheep}`;
  }
}
